"""Threads. Results always come back in input order, so output never depends on the thread count."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

# Each contig in flight holds a few hundred MB in a large genome, so more at once would break the memory bound.
MAX_CONTIGS_AT_ONCE = 4


def map_contigs[Item, Result](
    function: Callable[[Item], Result], contigs: Iterable[Item], threads: int
) -> Iterator[Result]:
    contigs = list(contigs)
    if min(threads, len(contigs)) <= 1:
        yield from map(function, contigs)
        return
    from joblib import Parallel, delayed

    jobs = Parallel(n_jobs=min(threads, MAX_CONTIGS_AT_ONCE), backend="threading", return_as="generator")
    yield from jobs(delayed(function)(contig) for contig in contigs)


def map_stream[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result]:
    """Map over a stream too long for memory. Unlike joblib, this never runs far ahead of its consumer."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads + 4:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
