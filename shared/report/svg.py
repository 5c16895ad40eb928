"""Just enough plotting for the report, as inline SVG. A plotting library would take longer than the calling."""

from collections.abc import Iterable

import numpy as np
from markupsafe import Markup

from cnvlet.shared.arrays import Array

LEFT, RIGHT, TOP, BOTTOM = 52, 14, 12, 40


class Plot:
    """One pair of axes. Marks take data coordinates and a CSS class, and stay inside the axes."""

    def __init__(self, width: int, height: int, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self._width, self._height, self._x_range, self._y_range = width, height, x_range, y_range
        self._marks: list[Markup] = []

    def x(self, values: Array | float) -> Array:
        return np.round(np.interp(values, self._x_range, (LEFT, self._width - RIGHT)), 1)

    def y(self, values: Array | float) -> Array:
        return np.round(np.interp(values, self._y_range, (self._height - BOTTOM, TOP)), 1)

    def points(self, xs: Array, ys: Array, style: str) -> None:
        self._path("".join(f"M{x} {y}h0" for x, y in zip(self.x(xs).tolist(), self.y(ys).tolist(), strict=True)), style)

    def line(self, xs: Array, ys: Array, style: str) -> None:
        steps = "L".join(f"{x} {y}" for x, y in zip(self.x(xs).tolist(), self.y(ys).tolist(), strict=True))
        self._path(steps and f"M{steps}", style)

    def segments(self, x0: Array, y0: Array, x1: Array, y1: Array, style: str) -> None:
        corners = np.column_stack([self.x(x0), self.y(y0), self.x(x1), self.y(y1)]).tolist()
        self._path("".join(f"M{a} {b}L{c} {d}" for a, b, c, d in corners), style)

    def boxes(self, x0: Array, y0: Array, x1: Array, y1: Array, style: str) -> None:
        corners = np.column_stack([self.x(x0), self.y(y0), self.x(x1), self.y(y1)]).tolist()
        self._path("".join(f"M{a} {b}H{c}V{d}H{a}Z" for a, b, c, d in corners), style)

    def band(self, start: float, end: float, style: str) -> None:
        self._path(f"M{self.x(start)} {TOP}H{self.x(end)}V{self._height - BOTTOM}H{self.x(start)}Z", style)

    def note(self, x: float, y: float, text: str) -> None:
        self._text(float(self.x(x)), float(self.y(y)), text, "middle")

    def x_axis(self, title: str, labels: Iterable[tuple[float, str]] | None = None) -> None:
        base = self._height - BOTTOM
        self._path(f"M{LEFT} {base}H{self._width - RIGHT}", "axis")
        for at, label in _round_ticks(self._x_range, self._width // 120) if labels is None else labels:
            self._path(f"M{self.x(at)} {base}v4", "axis")
            self._text(float(self.x(at)), base + 16, label, "middle")
        self._text((LEFT + self._width) / 2, self._height - 6, title, "middle")

    def y_axis(self, title: str, labelled: bool = True, whole: bool = False) -> None:
        for at, label in _round_ticks(self._y_range, self._height // 45, whole) if labelled else ():
            self._path(f"M{LEFT} {self.y(at)}H{self._width - RIGHT}", "grid")
            self._text(LEFT - 6, float(self.y(at)) + 4, label, "end")
        turned = Markup('<text transform="translate(14 {}) rotate(-90)" text-anchor="middle">{}</text>')
        self._marks.append(turned.format((TOP + self._height - BOTTOM) / 2, title))

    def svg(self, description: str) -> Markup:
        opening = Markup('<svg viewBox="0 0 {} {}" role="img" aria-label="{}">')
        return opening.format(self._width, self._height, description) + Markup().join(self._marks) + Markup("</svg>")

    def _path(self, steps: str, style: str) -> None:
        if steps:
            self._marks.append(Markup('<path class="{}" d="{}"/>').format(style, steps))

    def _text(self, x: float, y: float, text: str, anchor: str) -> None:
        self._marks.append(Markup('<text x="{}" y="{}" text-anchor="{}">{}</text>').format(x, y, anchor, text))


def _round_ticks(span: tuple[float, float], most: int, whole: bool = False) -> list[tuple[float, str]]:
    rough = max((span[1] - span[0]) / max(most, 2), 1.0 if whole else 0.0)
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10 ** np.floor(np.log10(rough))) >= rough)
    ticks = step * np.arange(np.ceil(span[0] / step), np.floor(span[1] / step + 1e-9) + 1) + 0.0
    return [(at, f"{at:,.0f}" if step >= 1 else f"{at:g}") for at in ticks.round(9).tolist()]
