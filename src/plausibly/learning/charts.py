"""Matplotlib charts as inline SVG, for `document.Figure`."""

import io
import re
import warnings
from collections.abc import Callable
from hashlib import sha256

import matplotlib.style
from matplotlib.figure import Figure as Canvas

from plausibly.document import Figure, Inline
from plausibly.spelling import printable

__all__ = ["BLUE", "GREY", "Canvas", "chart", "label"]

BLUE, GREY = "#1d63b5", "#8a93a0"

_STYLE = {
    # Text stays text: the browser has fonts for every script, and a $ in a name starts no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "plausibly",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
}


def chart(draw: Callable[[Canvas], object], caption: Inline = "", size: tuple[float, float] = (5.0, 3.8)) -> Figure:
    """What `draw` puts on a Matplotlib figure of `size` inches. The same drawing gives the same bytes."""
    markup = io.StringIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas = Canvas(size, layout="constrained")
        draw(canvas)
        canvas.savefig(markup, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = markup.getvalue()
    svg = svg[svg.index("<svg") :]
    # Charts share a page, so each needs ids of its own, and no style that reaches outside it.
    prefix = f"c{sha256(svg.encode()).hexdigest()[:8]}-"
    svg = re.sub(r"<[^>]*>", lambda tag: re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", tag[0]), svg)
    svg = re.sub(r"<style.*?</style>| xmlns(:xlink)?=\"[^\"]*\"(?=[^<]*>)", "", svg, flags=re.DOTALL)
    return Figure(svg.replace("<svg", '<svg role="img" stroke-linejoin="round"', 1), caption)


def label(text: object, most: int = 28) -> str:
    """Users' text, short and printable, for a tick or a legend."""
    shown = printable(str(text))
    return shown if len(shown) <= most else shown[: most - 1] + "…"
