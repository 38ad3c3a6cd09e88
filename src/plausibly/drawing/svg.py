"""SVG elements as strings, the colours, and text that fits its place."""

from html import escape

from plausibly.document import significant
from plausibly.spelling import display_width, printable

INK, MUTED, LINE, TRACK, PAPER, WASH = "#1c2430", "#5b6675", "#b9c2cf", "#e6eaf0", "#ffffff", "#f6f8fb"
VALUE, BAND, CHOSEN = "#3450c8", "#b9c6f5", "#eef1fd"
FOR, FOR_WASH, AGAINST, AGAINST_WASH = "#0b7468", "#e4f5f1", "#bb3e0b", "#fdeee4"
NEXT, NEXT_WASH = "#946200", "#fff6dc"
# The first three share their widths, which `text_width` counts on.
_FONTS = 'Arial, "Liberation Sans", Helvetica, "PingFang SC", "Noto Sans CJK SC", "Microsoft YaHei", sans-serif'
_NOT_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}


def escaped(words: str) -> str:
    return escape(printable(words).translate(_NOT_XML))


def element(tag: str, *children: str, **attributes: str | float | None) -> str:
    """`children` are markup. An attribute of None is left out, and `stroke_width` is written stroke-width."""
    written = "".join(_attribute(name, value) for name, value in attributes.items() if value is not None)
    return f"<{tag}{written}>{''.join(children)}</{tag}>" if children else f"<{tag}{written}/>"


def _attribute(name: str, value: str | float) -> str:
    shown = escaped(value) if isinstance(value, str) else f"{round(value, 2):g}"
    return f' {name.rstrip("_").replace("_", "-")}="{shown}"'


def picture(width: float, height: float, label: str, *children: str, role: str = "img") -> str:
    """A whole drawing on white paper. `label` is what a screen reader calls it."""
    width, height = round(width), round(height)
    return element(
        "svg",
        element("rect", width=width, height=height, fill=PAPER, class_="paper"),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width} {height}",
        role=role,
        aria_label=label,
        font_family=_FONTS,
        fill=INK,
    )


def text(x: float, y: float, words: str, size: float = 12, **attributes: str | float | None) -> str:
    return element("text", escaped(words), x=x, y=y, font_size=size, **attributes)


def box(x: float, y: float, width: float, height: float, fill: str, **attributes: str | float | None) -> str:
    return element("rect", x=x, y=y, width=width, height=height, fill=fill, **attributes)


def stroke(path: str, colour: str, width: float = 1, **attributes: str | float | None) -> str:
    return element("path", d=path, fill="none", stroke=colour, stroke_width=width, **attributes)


def tooltip(*lines: str) -> str:
    return element("title", "\n".join(escaped(line[:400]) for line in lines))


def text_width(words: str, size: float) -> float:
    """An estimate that errs on the wide side: the font is the reader's."""
    return size * sum(
        0.3 if char in " .,:;|'iljtfrI()[]" else 0.9 if char in "mwMW" else 0.7 if char.isupper() else _other(char)
        for char in printable(words)
    )


def _other(char: str) -> float:
    return (0.0, 0.57, 1.0)[display_width(char)]


def fitted(words: str, size: float, room: float) -> str:
    """The words, cut short with … if they need more room."""
    words = words[:200]
    if text_width(words, size) <= room:
        return words
    used = size
    for end, char in enumerate(words):
        if (used := used + text_width(char, size)) > room:
            return words[:end].rstrip() + "…"
    return words


def short(number: float, digits: int = 3) -> str:
    """A number at a glance."""
    return significant(number, digits).replace("-", "−")


def signed(number: float) -> str:
    return f"+{short(number)}" if number > 0 else short(number)
