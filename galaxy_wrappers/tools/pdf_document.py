"""Just enough PDF for a report: text in Helvetica and straight paths, on A4 pages. y grows downwards."""

import math
import zlib

WIDTH, HEIGHT = 842, 595
# Helvetica's widths, in thousandths of the font size. Digits and most small letters have the usual one.
USUAL_WIDTH, CAPITAL_WIDTH = 556, 700
WIDTHS = {"ijl'": 222, " ,.:;!/ftI": 278, "r-()": 333, "cksvxyzJ": 500, "w": 722, "mM%W": 860}

Point = tuple[float, float]


def text_width(text: str, size: float) -> float:
    def of(letter: str) -> int:
        usual = CAPITAL_WIDTH if letter.isupper() else USUAL_WIDTH
        return next((width for letters, width in WIDTHS.items() if letter in letters), usual)

    return size * sum(map(of, text)) / 1000


class Document:
    def __init__(self) -> None:
        self._pages: list[list[str]] = []

    def add_page(self) -> None:
        self._pages.append([f"1 0 0 -1 0 {HEIGHT} cm"])

    def text(self, at: Point, text: str, size: float, colour: str, bold: bool = False, degrees: float = 0) -> None:
        """Letters outside Windows-1252, which the built-in fonts lack, become question marks."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        place = _numbers(cos, sin, sin, -cos, *at)
        encoded = text.encode("cp1252", "replace").hex()
        self._pages[-1].append(f"BT {_rgb(colour)} rg /F{int(bold)} {size:.2f} Tf {place} Tm <{encoded}> Tj ET")

    def stroke(self, lines: list[list[Point]], colour: str, width: float, dashes: tuple[float, ...] = ()) -> None:
        style = f"{_rgb(colour)} RG {width:.2f} w 1 J 1 j [{_numbers(*dashes)}] 0 d"
        self._pages[-1].append(f"{style} {_path(lines)} S")

    def fill(self, outlines: list[list[Point]], colour: str, opacity: float = 1) -> None:
        """What lies below shows through, as under a coloured film."""
        self._pages[-1].append(f"q /Film gs {_rgb(colour, opacity)} rg {_path(outlines)} f Q")

    def as_bytes(self) -> bytes:
        fonts = " ".join(
            f"/F{number} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
            for number, name in enumerate(("Helvetica", "Helvetica-Bold"))
        )
        kids = " ".join(f"{3 + 2 * page} 0 R" for page in range(len(self._pages)))
        objects = [
            b"<< /Type /Catalog /Pages 2 0 R >>",
            f"<< /Type /Pages /Kids [{kids}] /Count {len(self._pages)} /MediaBox [0 0 {WIDTH} {HEIGHT}] "
            f"/Resources << /Font << {fonts} >> /ExtGState << /Film << /BM /Multiply >> >> >> >>".encode(),
        ]
        for page in self._pages:
            packed = zlib.compress("\n".join(page).encode())
            objects.append(b"<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>" % (len(objects) + 2))
            objects.append(b"<< /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream" % (len(packed), packed))
        body, index = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
        for number, content in enumerate(objects, 1):
            index.append(b"%010d 00000 n \n" % len(body))
            body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
        trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(index), len(body))
        return bytes(body) + b"xref\n0 %d\n" % len(index) + b"".join(index) + trailer


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.2f}" for value in values)


def _path(lines: list[list[Point]]) -> str:
    return " ".join(f"{_numbers(*at)} {'l' if step else 'm'}" for line in lines for step, at in enumerate(line))


def _rgb(colour: str, opacity: float = 1) -> str:
    return _numbers(*(1 - opacity * (1 - part / 255) for part in bytes.fromhex(colour[1:])))
