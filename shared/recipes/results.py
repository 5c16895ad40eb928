"""The folder of results that every recipe writes."""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cnvlet.shared.formats.calls import DEL, PASS, Call, CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.gene_table import GeneHit, write_gene_table
from cnvlet.shared.formats.inputs import open_bytes
from cnvlet.shared.formats.outputs import TBI_LONGEST_CONTIG, Outputs, output_folder
from cnvlet.shared.paths import identity
from cnvlet.shared.recipes import files
from cnvlet.shared.report.export import Export
from cnvlet.shared.report.html import Report

log = logging.getLogger(__name__)


class Results:
    def __init__(self, folder: Path, outputs: Outputs, folders: ExitStack) -> None:
        self.folder, self._outputs, self._folders = folder, outputs, folders
        self.names: set[str] = set()
        self.passing: list[str] = []

    def under(self, name: str) -> Results:
        """A folder inside, whose files appear together with these."""
        self.names.add(name)
        return Results(
            self._folders.enter_context(output_folder(str(self.folder / name))), self._outputs, self._folders
        )

    def add[Content](self, name: str, writer: Callable[[Content, BinaryIO], None], content: Content) -> None:
        self._outputs.write(str(self.folder / name), writer, content)
        self.names.add(name)

    def add_copy(self, name: str, path: str) -> None:
        if identity(path) != identity(str(self.folder / name)):
            with open_bytes(path) as stream:
                self.add(name, shutil.copyfileobj, stream)
        self.names.add(name)

    def add_calls(self, calls: CallSet, export: Export, hits: list[list[GeneHit]] | None, report: Report) -> None:
        self.add(files.CALLS, write_calls, calls)
        longest = max([0, *calls.header.contigs.values(), *(call.end for call in calls.calls)])
        index = files.CSI if longest >= TBI_LONGEST_CONTIG else files.TBI
        self._outputs.write_vcf(str(self.folder / files.VCF), str(self.folder / index), partial(export.write_vcf, hits))
        self.names |= {files.VCF, index}
        self.add(files.REPORT, Report.write, report)
        self.add(files.QC, Report.write_qc, report)
        self.passing = [call.type for call in calls.calls if call.filter == PASS]

    def add_genes(self, calls: Sequence[Call], hits: list[list[GeneHit]] | None) -> None:
        if hits is not None:
            self.add(files.GENES, partial(write_gene_table, calls), hits)


@contextmanager
def results_in(path: str) -> Iterator[Results]:
    with output_folder(path) as folder, ExitStack() as folders, Outputs() as outputs:
        outputs.stage(str(folder / files.CALLS))  # A folder that cannot be written to fails now, not after the scan.
        yield (results := Results(folder, outputs, folders))
    known = [*files.ALL, *sorted(str(own.relative_to(folder)) for own in folder.glob(f"{files.SAMPLES}/*"))]
    if stale := [name for name in known if name not in results.names and (folder / name).exists()]:
        log.warning("%s also holds %s, from an earlier run", folder, ", ".join(stale))
    deletions, total = results.passing.count(DEL), len(results.passing)
    log.info("passing deletions: %d, duplications: %d; see %s", deletions, total - deletions, folder / files.REPORT)
