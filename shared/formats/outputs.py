"""Output files that appear together and whole, or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pysam

from cnvlet.shared.errors import InputError
from cnvlet.shared.paths import is_stream

TBI_LONGEST_CONTIG = 1 << 29


class Outputs:
    """Stages each output beside its destination and moves them all into place when the block succeeds."""

    def __init__(self) -> None:
        self._staged: dict[str, Path] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if failure is None:
                for path in filter(is_stream, self._staged):
                    with _open_stream(path) as stream, open(self._staged[path], "rb") as staged:
                        shutil.copyfileobj(staged, stream)
                try:
                    self._move_into_place()
                finally:  # Once the first has moved, even Ctrl-C must not leave old files among the new.
                    self._move_into_place()

    def _move_into_place(self) -> None:
        for path, staged in self._staged.items():
            if not is_stream(path) and staged.exists():
                with suppress(FileNotFoundError):
                    shutil.copymode(path, staged)  # A private file stays private.
                staged.replace(os.path.realpath(path))

    @contextmanager
    def open(self, path: str, compress: bool = False) -> Iterator[BinaryIO]:
        """Open `-`, a pipe or a file. A file whose name ends in `.gz` is compressed with bgzip."""
        compress |= path.endswith(".gz")
        if is_stream(path) and not compress:
            with _open_stream(path) as stream:
                yield stream
            return
        staged = self.stage(path)
        plain = staged.with_name("plain") if compress else staged
        with _naming(path):
            with open(plain, "wb") as stream:
                yield stream
            if compress:
                pysam.tabix_compress(str(plain), str(staged), force=True)
                plain.unlink()

    def write[Content](self, path: str | None, writer: Callable[[Content, BinaryIO], None], content: Content) -> None:
        """Do nothing if the output was not asked for."""
        if path:
            with self.open(path) as stream:
                writer(content, stream)

    def stage(self, path: str) -> Path:
        """Where to write the file that will become `path`."""
        if path not in self._staged:
            try:
                beside = None if is_stream(path) else os.path.dirname(os.path.realpath(path))
                folder = tempfile.mkdtemp(prefix=".cnvlet-", dir=beside)
            except OSError as error:
                raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another folder.") from error
            self._cleanup.callback(shutil.rmtree, folder)
            self._staged[path] = Path(folder, "output")
        return self._staged[path]

    def write_vcf(self, path: str, index: str | None, writer: Callable[[BinaryIO], None]) -> None:
        """With an `index` it is compressed. That is CSI if the name says so, else TBI."""
        with self.open(path, compress=bool(index)) as stream:
            writer(stream)
        if index:
            vcf, staged = str(self.stage(path)), str(self.stage(index))
            with _naming(index):
                pysam.tabix_index(vcf, preset="vcf", index=staged, csi=index.endswith(".csi"))


@contextmanager
def _open_stream(path: str) -> Iterator[BinaryIO]:
    with _naming("standard output" if path == "-" else path):
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with open(path, "ab") as stream:  # /dev/stderr may stand for a file that the shell has opened.
                yield stream


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """A failed write does not know its file, and one in htslib does not know its cause."""
    pysam.set_verbosity(0)
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or "the write failed"
        raise InputError(f"{name}: cannot be written ({cause}). Check the free space there and in TMPDIR.") from error


@contextmanager
def output_folder(path: str) -> Iterator[Path]:
    """A folder for results. If this run made it and then fails, it is taken away again."""
    folder = Path(path)
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    except BaseException:
        for parent in made:
            if not any(parent.iterdir()):
                parent.rmdir()
        raise
