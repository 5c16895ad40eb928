"""Output files that appear together and whole, or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

import pysam

from cnvlet.shared.errors import InputError

Content = TypeVar("Content")

TBI_LONGEST_CONTIG = 1 << 29


class Outputs:
    """Stages each output beside its destination and moves them all into place when the block succeeds."""

    def __init__(self) -> None:
        self._staged: dict[str, Path] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            if failure is None:
                for path, staged in self._staged.items():
                    staged.replace(os.path.realpath(path))

    @contextmanager
    def open(self, path: str, compress: bool = False) -> Iterator[BinaryIO]:
        """Open `-`, a pipe or a file. A file whose name ends in `.gz` is compressed with bgzip."""
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:
                yield stream
        else:
            staged = self.stage(path)
            plain = staged.with_name("plain") if compress or path.endswith(".gz") else staged
            with open(plain, "wb") as stream:
                yield stream
            if plain != staged:
                pysam.tabix_compress(str(plain), str(staged))
                plain.unlink()

    def write(self, path: str | None, writer: Callable[[Content, BinaryIO], None], content: Content) -> None:
        """Do nothing if the output was not asked for."""
        if path:
            with self.open(path) as stream:
                writer(content, stream)

    def stage(self, path: str) -> Path:
        """Where to write the file that will become `path`."""
        if path not in self._staged:
            try:
                folder = tempfile.mkdtemp(prefix=".cnvlet-", dir=os.path.dirname(os.path.realpath(path)))
            except OSError as error:
                raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another folder.") from error
            self._cleanup.callback(shutil.rmtree, folder)
            self._staged[path] = Path(folder, "output")
        return self._staged[path]

    def index_vcf(self, vcf_path: str, index_path: str) -> None:
        """Index a staged, compressed VCF: CSI if the name says so, else TBI."""
        pysam.tabix_index(
            str(self.stage(vcf_path)),
            preset="vcf",
            index=str(self.stage(index_path)),
            csi=index_path.endswith(".csi"),
        )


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
