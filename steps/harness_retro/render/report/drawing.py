"""The shapes of a chart, as SVG paths. The browser stretches them to fit, so the labels are no part of them."""

import math
from collections.abc import Sequence

from msgspec import Struct

HEIGHT = 1000
# Of a day's width, and of the whole chart's: a single day would otherwise be drawn as a wall.
_BAR_WIDTH, _WIDEST_BAR = 0.8, 0.08
# Each can be halved into a round number.
_ROUND_TOPS = (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10)


class Drawing(Struct, frozen=True):
    # In places, such as days.
    width: int
    # The value at the upper edge.
    top: float
    # One for each series.
    paths: list[str]


def bars(places: Sequence[int], series: Sequence[Sequence[float]], is_stacked: bool, least_top: float) -> Drawing:
    """A series has a value for each place, and the places begin at 0."""
    width, floors, paths = places[-1] + 1, [0.0] * len(places), []
    top = _round_top(max(sum(it) if is_stacked else max(it) for it in zip(*series, strict=True)), least_top)
    group = min(_BAR_WIDTH, _WIDEST_BAR * width)
    thickness = group if is_stacked else group / len(series)
    for number, values in enumerate(series):
        offset, path = (1 - group) / 2 + (0 if is_stacked else number * thickness), ""
        for row, (place, value) in enumerate(zip(places, values, strict=True)):
            if value:
                floor, height = _height(floors[row], top), max(1, _height(value, top))
                path += f"M{place + offset:.2f} {HEIGHT - floor}v-{height}h{thickness:.2f}v{height}z"
                floors[row] += value if is_stacked else 0
        paths.append(path)
    return Drawing(width, top, paths)


def line(values: Sequence[float | None]) -> Drawing:
    """Two paths: the line, which breaks where a value is missing, and a dot for each value."""
    top, stroke, dots = _round_top(max(it or 0 for it in values), 0), "", ""
    for place, value in enumerate(values):
        if value is not None:
            point = f"{place + 0.5} {HEIGHT - _height(value, top)}"
            stroke += ("L" if place and values[place - 1] is not None else "M") + point
            dots += f"M{point}h0"
    return Drawing(len(values), top, [stroke, dots])


def _height(value: float, top: float) -> int:
    return round(HEIGHT * value / top)


def _round_top(largest: float, least: float) -> float:
    """With a `least` of 2 or more, the top and its half are whole numbers."""
    largest = max(largest, least) or 1
    scale = 10.0 ** math.floor(math.log10(largest))
    tops = (round(it * scale, 12) for it in _ROUND_TOPS)
    return next(top for top in tops if top >= largest and (least < 2 or top % 2 == 0))
