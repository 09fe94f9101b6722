"""Charts as SVG. They have no background and grey lettering, to suit a light or a dark theme."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from statistics import fmean
from xml.sax.saxutils import escape

Series = Mapping[str, Sequence[tuple[datetime, float]]]
_Period = tuple[datetime, datetime]

_COLOURS = ("#3b8fd9", "#e08a1e", "#2fa67a", "#d9577b", "#9673d6", "#8a9a2b", "#2bb1c0")
_WIDTH, _LEFT, _RIGHT, _TOP = 720, 44, 16, 36
_GREY = "#888"
_MOST_POINTS = 240


def lines(title: str, series: Series, low: float, high: float) -> str:
    """A line for each series, all on one pair of axes."""
    parts = [*_plot(series, _span(series), low, high, _TOP, 170, 0), *_days(_span(series), 224)]
    left = _LEFT
    for at, name in enumerate(series):
        parts.append(f'<circle cx="{left + 5}" cy="246" r="5" fill="{_colour(at)}"/>')
        parts.append(_text(left + 15, 250, name))
        left += 34 + 7 * len(name)
    return _svg(title, 262, parts)


def panels(title: str, series: Series, low: float, high: float) -> str:
    """One strip for each series, where lines on the same axes would tangle."""
    parts, span, pitch = [], _span(series), 76
    for at, (name, points) in enumerate(series.items()):
        top = _TOP + 14 + at * pitch
        parts.append(_text(_LEFT, top - 6, name, fill=_colour(at)))
        parts += _plot({name: points}, span, low, high, top, 48, at)
    bottom = _TOP + len(series) * pitch + 4
    return _svg(title, bottom + 12, [*parts, *_days(span, bottom)])


def bars(title: str, values: Mapping[str, float], most: float | None = None) -> str:
    left, parts = 24 + 7 * max(map(len, values), default=0), []
    most = most or max([*values.values(), 1e-9])
    for at, (name, value) in enumerate(values.items()):
        top, width = _TOP + at * 26, (_WIDTH - left - 60) * value / most
        parts += [
            _text(left - 8, top + 14, name, "end"),
            f'<rect x="{left}" y="{top}" width="{width:.1f}" height="18" fill="{_colour(0)}"/>',
            _text(left + width + 6, top + 14, f"{value:.4g}"),
        ]
    return _svg(title, _TOP + 26 * len(values) + 6, parts)


def _span(series: Series) -> _Period:
    times = [time for points in series.values() for time, _ in points] or [datetime(2000, 1, 1)]
    return min(times), max(*times, min(times) + timedelta(hours=1))


def _x(time: datetime, span: _Period) -> float:
    return _LEFT + (_WIDTH - _LEFT - _RIGHT) * ((time - span[0]) / (span[1] - span[0]))


def _plot(
    series: Series, span: _Period, low: float, high: float, top: int, height: int, first: int
) -> Iterator[str]:
    def y(value: float) -> float:
        return top + height * (high - max(low, min(high, value))) / (high - low)

    for value in (low, (low + high) / 2, high):
        line = f'd="M{_LEFT} {y(value):.0f}H{_WIDTH - _RIGHT}"'
        yield f'<path {line} stroke="{_GREY}" opacity="0.25"/>'
        yield _text(_LEFT - 6, y(value) + 4, f"{value:.3g}", "end")
    for at, points in enumerate(series.values(), first):
        size = math.ceil(len(points) / _MOST_POINTS) or 1
        groups = [points[start : start + size] for start in range(0, len(points), size)]
        places = [f"{_x(g[0][0], span):.1f},{y(fmean(v for _, v in g)):.1f}" for g in groups]
        style = f'fill="none" stroke="{_colour(at)}" stroke-width="{2 if len(places) > 1 else 7}"'
        joined = " ".join(places[:1] + places)  # a lone point shows as a dot
        rounded = 'stroke-linecap="round" stroke-linejoin="round"'
        yield f'<polyline points="{joined}" {style} {rounded}/>'


def _days(span: _Period, y: int) -> Iterator[str]:
    shape = "%m-%d" if span[1] - span[0] >= timedelta(days=4) else "%m-%d %H:%M"
    for at, anchor in enumerate(("start", "middle", "middle", "middle", "end")):
        time = span[0] + (span[1] - span[0]) * at / 4
        yield _text(_x(time, span), y, time.strftime(shape), anchor)


def _colour(at: int) -> str:
    return _COLOURS[at % len(_COLOURS)]


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = _GREY) -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(text)}</text>'


def _svg(title: str, height: int, parts: Sequence[str]) -> str:
    size = f'width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}"'
    font = 'font-family="system-ui, sans-serif" font-size="12"'
    bold = 'font-size="14" font-weight="600"'
    head = f'<text x="8" y="18" {bold} fill="{_GREY}">{escape(title)}</text>'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {font}>'
    return "\n".join([opening, f"<title>{escape(title)}</title>", head, *parts, "</svg>\n"])
