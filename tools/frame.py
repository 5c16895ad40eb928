"""The command-line frame of every executable. It imports nothing heavy, so that `--help` answers at once."""

import argparse
import atexit
import gc
import logging
import os
import resource
import signal
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NoReturn

from cnvlet.shared import __version__
from cnvlet.shared.errors import InputError
from cnvlet.tools.paths import Input, Output, check_paths, paths_of

BAD_INPUT, BAD_USAGE = 1, 2


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, example: str, color: bool = True) -> None:
        super().__init__(
            prog,
            description=textwrap.fill(description, 79),
            epilog="example:\n" + textwrap.indent(example, "  "),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            suggest_on_error=True,
            color=color,
        )

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_USAGE, f"{self.prog}: error: {message}\nRun `{self.prog} --help` for the options.\n")

    def add_common_options(self) -> None:
        group = self.add_argument_group("general")
        group.add_argument(
            "-t", "--threads", type=whole_number(1), default=allowed_cores(), metavar="N",
            help="threads to use (default: the cores that this job is allowed)",
        )  # fmt: skip
        group.add_argument("-q", "--quiet", action="store_true", help="show errors only")
        group.add_argument("--debug", action="store_true", help="show a traceback with an error")
        self.add_version()

    def add_version(self) -> None:
        self.add_argument("--version", action="version", version=f"{self.prog.split()[0]} {__version__}")

    def add_output(self, what: str) -> None:
        self.add_argument(
            "-o", "--output", type=Output, default="-", metavar="FILE", help=f"{what} (default: standard output)"
        )

    def add_piped_input(self, name: str, what: str) -> None:
        self.add_argument(name, type=Input, nargs="?", default="-", help=f"{what} (default: standard input)")


def whole_number(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            number = int(text, 16) if text.lower().startswith("0x") else int(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"'{text}' is not a whole number") from None
        if not lowest <= number <= highest:
            raise argparse.ArgumentTypeError(f"{number} is not between {lowest:,} and {highest:,}")
        return number

    return parse


def number_between(lowest: float, highest: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if lowest <= (number := float(text)) <= highest:
                return number
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not a number between {lowest:g} and {highest:g}")

    return parse


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def allowed_cores() -> int:
    """The cores left to us by the scheduler's affinity mask and a container's CPU quota."""
    cores = os.process_cpu_count() or 1
    try:
        with open("/sys/fs/cgroup/cpu.max") as limit:
            quota, period = limit.read().split()
        return max(1, min(cores, -(-int(quota) // int(period))))
    except OSError, ValueError:
        return cores


def run(parser: Parser, job: Callable[[argparse.Namespace], None], argv: Sequence[str] | None) -> int:
    """Parse, run and turn every expected failure into one message. Returns the exit status."""
    options = parser.parse_args(argv)
    _limit_library_threads(options.threads)
    _allow_many_open_files()
    with _logging(parser.prog, options.quiet) as log, _stopping_cleanly(), _collecting_seldom():
        try:
            check_paths(paths_of(options, Input), paths_of(options, Output))
            job(options)
        except BrokenPipeError:
            return _without_output(128 + signal.SIGPIPE)
        except KeyboardInterrupt:
            return _without_output(128 + signal.SIGINT)
        except (InputError, OSError, MemoryError) as error:
            log.error("%s", _explain(error), exc_info=options.debug)
            return _without_output(BAD_INPUT)
    return 0


def _without_output(status: int) -> int:
    """Python would try again, at exit, to write what standard output would not take."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


@contextmanager
def _logging(prog: str, is_quiet: bool) -> Iterator[logging.Logger]:
    log, handler = logging.getLogger("cnvlet"), logging.StreamHandler()
    handler.setFormatter(_LogFormat(prog))
    log.setLevel(logging.ERROR if is_quiet else logging.INFO)
    log.addHandler(handler)
    try:
        yield log
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """As an exception, a scheduler's stop signal or a lost terminal clears away unfinished outputs."""
    with ExitStack() as restore:
        for stop in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(stop) != signal.SIG_IGN:  # As under nohup.
                restore.callback(signal.signal, stop, signal.signal(stop, lambda number, _: sys.exit(128 + number)))
        yield


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Python would walk the libraries' many objects again and again as they load, and once more at exit."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def require_with(option: str, given: object, needed: str, other: object) -> None:
    if given and not other:
        raise InputError(f"{option} needs {needed}. Give both.")


@contextmanager
def progress_bar(options: argparse.Namespace) -> Iterator[Callable[[int, int | None], None] | None]:
    """A callback that takes the bytes just read and their total, if there is a terminal to draw on."""
    if options.quiet or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc="reading", unit="B", unit_scale=True, leave=False) as bar:

        def advance(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done)

        yield advance


def _limit_library_threads(threads: int) -> None:
    """These are read when the libraries load. Our own threads do the parallel work."""
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"


def _allow_many_open_files() -> None:
    """Each column of each sample's tables is an open scratch file."""
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory. Give the job more, or use fewer threads or larger bins."
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}. Check the paths, and the free space for the outputs and in TMPDIR."
    return str(error)


class _LogFormat(logging.Formatter):
    def __init__(self, prog: str) -> None:
        super().__init__()
        self._prog = prog

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # A terminal's current line may hold the progress bar.
        clear = "\r\033[K" if sys.stderr.isatty() else ""
        return f"{clear}{self._prog}: {level}{super().format(record)}"
