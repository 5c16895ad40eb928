"""What every report shares: its frame, and the table of calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, BinaryIO

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from cnvlet.shared import __version__
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.report.qc import Qc, write_for_multiqc


@dataclass(frozen=True)
class Report:
    html: str
    qc: Sequence[Qc]

    def write(self, stream: BinaryIO) -> None:
        stream.write(self.html.encode())

    def write_qc(self, stream: BinaryIO) -> None:
        write_for_multiqc(self.qc, stream)


def render(template: str, title: str, **values: Any) -> str:
    environment = Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = (Markup(_resource(name)) for name in ("report.css", "report.js"))
    return environment.get_template(template).render(
        title=title, version=__version__, style=style, script=script, **values
    )


def table_row(
    call: Call, genes: str, is_pictured: bool = False, samples: str = "", frequency: float | None = None
) -> list[object]:
    """In the order of FIELDS in report.js."""
    return [
        call.chrom, call.start + 1, call.end, call.type, call.cn, call.expected_cn, call.cn_estimate,
        call.mosaic_fraction, call.paralog_set, call.qual, call.filter, call.claim, call.pairs, call.splits,
        call.clips, genes, is_pictured, samples, frequency,
    ]  # fmt: skip


def describe_genes(hits: Sequence[GeneHit]) -> str:
    def described(hit: GeneHit) -> str:
        if hit.exons and not hit.is_whole:
            return f"{hit.gene} (exon {hit.exon_range()} of {hit.exon_count})"
        return hit.gene if hit.is_whole else f"{hit.gene} ({hit.overlap})"

    return ", ".join(map(described, hits))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
