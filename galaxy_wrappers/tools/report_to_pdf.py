"""`report_to_pdf.py REPORT.html REPORT.pdf`: a cnvlet report in a form that every Galaxy shows.

Galaxy shows a tool's HTML as source text unless an administrator has allowed that tool. The words, plots and colours
here are all the HTML's own. The reports that it links to, one for each sample of a cohort, follow it.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

from pdf_document import HEIGHT, WIDTH, Document, Point, text_width

MARGIN, INK, RULE = 36, "#1d2733", "#dde2e8"
ROOM = WIDTH - 2 * MARGIN
TEXT_SIZES = {"h1": 20, "h2": 13, "p": 9, "li": 9, "figcaption": 9}
LINE_SPACING, PLOT_SCALE, LONGEST_CELL, MOST_CALLS = 1.4, 0.7, 60, 1000
VOID_TAGS = {"meta", "br", "input"}
CALL_COLUMNS = {
    "contig": "Contig", "start": "Start", "end": "End", "type": "Type", "cn": "Copies", "expected": "Expected",
    "quality": "Quality", "frequency": "Frequency", "samples": "Samples", "genes": "Genes",
}  # fmt: skip


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    children: list[Element | str] = field(default_factory=list)

    def elements(self) -> list[Element]:
        return [child for child in self.children if isinstance(child, Element)]

    def find(self, *tags: str) -> Iterator[Element]:
        for child in self.elements():
            yield from [child] if child.tag in tags else child.find(*tags)

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)


class _TreeBuilder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag: str, attributes: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attributes})
        self.open[-1].children.append(element)
        if tag not in VOID_TAGS:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)


class Printer:
    """Lays one report out from top to bottom. Narrow figures go two abreast."""

    def __init__(self, document: Document, html: str) -> None:
        builder = _TreeBuilder()
        builder.feed(html)
        self.document, self.root = document, builder.open[0]
        self.rules = [
            (set(selector.strip().split(".")) - {""}, dict(re.findall(r"([\w-]+): ([^;]+);", body)))
            for selectors, body in re.findall(r"([^{}]+)\{([^}]*)\}", next(self.root.find("style")).text())
            for selector in selectors.split(",")
        ]
        self.heading: Element | None = None
        self.beside: float | None = None  # The top of a narrow figure that has room to its right.
        self._new_page()

    def links(self) -> list[str]:
        return [unquote(link.attributes["href"]) for link in self.root.find("a")]

    def print(self, element: Element) -> None:
        if element.tag == "h2":
            self.heading = element  # It waits, so as to be on the page of what follows.
        elif element.tag in TEXT_SIZES:
            self._paragraph(element)
        elif element.tag == "figure":
            self._figure(element)
        elif element.tag == "dl":
            self._table([[part.text() for part in element.find(tag)] for tag in ("dt", "dd")])
        elif element.attributes.get("id") == "calls":
            self._calls()
        elif element.tag == "table":
            self._table([[cell.text() for cell in row.find("th", "td")] for row in element.find("tr")])
        elif element.tag != "noscript":
            for child in element.elements():
                self.print(child)

    def _style(self, element: Element) -> dict[str, str]:
        names = {":root", *element.attributes.get("class", "").split()}
        style = {key: value for selector, rule in self.rules if selector <= names for key, value in rule.items()}
        return {key: re.sub(r"var\((.+)\)", lambda name: style.get(name[1], INK), own) for key, own in style.items()}

    def _new_page(self) -> None:
        self.document.add_page()
        self.y: float = MARGIN

    def _take(self, height: float) -> float:
        """The top of a free band of this height."""
        heading, self.heading, self.beside = self.heading, None, None
        if self.y + height + (3 * TEXT_SIZES["h2"] if heading else 0) > HEIGHT - MARGIN:
            self._new_page()
        if heading:
            self.y += 8
            self._paragraph(heading)
        self.y += height
        return self.y - height

    def _words(self, element: Element, colour: str = INK) -> Iterator[tuple[str, str]]:
        for child in element.children:
            if isinstance(child, str):
                yield from ((word, colour) for word in re.findall(r"\S+ ?| ", re.sub(r"\s+", " ", child)))
            elif child.tag == "br":
                yield "; ", colour
            else:
                yield from self._words(child, self._style(child).get("--mark", colour))

    def _write(self, lines: list[list[tuple[str, str]]], at: Point, size: float, bold: bool = False) -> None:
        for number, line in enumerate(lines):
            x = at[0]
            for words, colour in line:
                self.document.text((x, at[1] + size * (1 + LINE_SPACING * number)), words, size, colour, bold)
                x += text_width(words, size)

    def _paragraph(self, element: Element) -> None:
        size = TEXT_SIZES[element.tag]
        lines = _wrap(list(self._words(element)), size, ROOM)
        self._write(lines, (MARGIN, self._take(LINE_SPACING * size * len(lines) + 4)), size, element.tag[0] == "h")

    def _figure(self, figure: Element) -> None:
        plots, size = list(figure.find("svg")), TEXT_SIZES["figcaption"]
        widths, heights = ([float(plot.attributes["viewbox"].split()[side]) for plot in plots] for side in (2, 3))
        width = max(widths)
        is_narrow = width * PLOT_SCALE < 0.6 * ROOM
        room = ROOM / 2 - 8 if is_narrow else ROOM
        caption = _wrap(list(self._words(next(figure.find("figcaption")))), size, room)
        caption_height = LINE_SPACING * size * len(caption)
        needed = caption_height + sum(heights) * room / width + 10
        if is_narrow and self.beside and not self.heading and self.beside + needed <= HEIGHT - MARGIN:
            left, top, self.beside = WIDTH - MARGIN - room, self.beside, None
            self.y = max(self.y, top + needed)
        else:
            left, top = MARGIN, self._take(needed)
            self.beside = top if is_narrow else None
        self._write(caption, (left, top), size)
        for number, plot in enumerate(plots):
            origin = left, top + caption_height + sum(heights[:number]) * room / width
            for mark in plot.elements():
                (self._label if mark.tag == "text" else self._path)(mark, origin, room / width)

    def _label(self, mark: Element, origin: Point, scale: float) -> None:
        given, size = mark.attributes, 11 * scale
        back = text_width(mark.text(), size) * {"middle": 0.5, "end": 1}.get(given["text-anchor"], 0)
        if "transform" in given:
            x, y, degrees = map(float, re.findall(r"-?[\d.]+", given["transform"]))
            at = origin[0] + scale * x, origin[1] + scale * y + back
        else:
            at, degrees = (origin[0] + scale * float(given["x"]) - back, origin[1] + scale * float(given["y"])), 0
        self.document.text(at, mark.text(), size, INK, degrees=degrees)

    def _path(self, mark: Element, origin: Point, scale: float) -> None:
        style = self._style(mark)
        lines = [[(origin[0] + scale * x, origin[1] + scale * y) for x, y in line] for line in _lines(mark)]
        if "fill" in style:
            self.document.fill(lines, style["fill"], float(style.get("opacity", 1)))
        if "stroke" in style:
            dashes = tuple(scale * float(length) for length in style.get("stroke-dasharray", "").split())
            self.document.stroke(lines, style["stroke"], scale * float(style.get("stroke-width", 1)), dashes)

    def _calls(self) -> None:
        """In the HTML, a script draws this table."""
        rows, script = (own.text() for own in self.root.find("script"))
        fields = re.findall(r'"(\w+)"', script.partition("FIELDS = [")[2].partition("]")[0])
        calls = [dict(zip(fields, row, strict=True)) for row in json.loads(rows)]
        passing = [call for call in calls if call["filter"] == "PASS"]
        note = f"{len(passing):,} of {len(calls):,} calls pass."
        if len(passing) > MOST_CALLS:
            note += f" These are the first {MOST_CALLS:,}; the table of calls and the VCF have all."
        self._paragraph(Element("p", {}, [note]))
        if shown := [name for name in CALL_COLUMNS if any(call[name] not in (None, "") for call in passing)]:
            cells = [[_cell(call[name]) for name in shown] for call in passing[:MOST_CALLS]]
            self._table([[CALL_COLUMNS[name] for name in shown], *cells])

    def _table(self, rows: list[list[str]]) -> None:
        titles, *body = rows
        body = [[cell if len(cell) <= LONGEST_CELL else cell[:LONGEST_CELL] + "…" for cell in row] for row in body]
        widths = [
            1.5 + max(text_width(cell, 1) for cell in (*title.split(), *column))
            for title, *column in zip(titles, *body, strict=True)
        ]
        size = min(9, ROOM / sum(widths))
        widths = [width * min(2 * size, ROOM / sum(widths)) for width in widths]
        for number, row in enumerate([titles, *body]):
            cells = [
                _wrap([(word + " ", INK) for word in cell.split()], size, width - size / 2)
                for cell, width in zip(row, widths, strict=True)
            ]
            top = self._take(LINE_SPACING * size * max(map(len, cells)) + 2)
            for place, lines in enumerate(cells):
                self._write(lines, (MARGIN + sum(widths[:place]), top), size, bold=number == 0)
            self.document.stroke([[(MARGIN, self.y), (MARGIN + sum(widths), self.y)]], RULE, 0.5)
        self.y += 8


def _cell(value: object) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _wrap(words: list[tuple[str, str]], size: float, room: float) -> list[list[tuple[str, str]]]:
    """Lines of runs of one colour."""
    lines: list[list[tuple[str, str]]] = [[]]
    used = 0.0
    for word, colour in words:
        if used and used + text_width(word, size) > room:
            lines.append([])
            used = 0
        line = lines[-1]
        line.append((line.pop()[0] + word if line and line[-1][1] == colour else word, colour))
        used += text_width(word, size)
    return lines


def _lines(path: Element) -> list[list[Point]]:
    lines: list[list[Point]] = []
    x = y = 0.0
    for step, numbers in re.findall(r"([MLHVhv])([^MLHVhvZ]+)", path.attributes["d"]):
        first, *rest = map(float, numbers.split())
        moves = {"H": (first, y), "V": (x, first), "h": (x + first, y), "v": (x, y + first)}
        x, y = moves.get(step) or (first, rest[0])
        if step == "M":
            lines.append([])
        lines[-1].append((x, y))
    return lines


def add_report(document: Document, path: Path) -> None:
    printer = Printer(document, path.read_text(encoding="utf-8"))
    printer.print(next(printer.root.find("body")))
    for link in printer.links():
        add_report(document, path.parent / link)


if __name__ == "__main__":
    pdf = Document()
    add_report(pdf, Path(sys.argv[1]))
    Path(sys.argv[2]).write_bytes(pdf.as_bytes())
