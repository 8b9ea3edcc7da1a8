"""HTML and SVG builders that escape every plain string."""

import base64
from collections.abc import Iterable
from html import escape


class Markup(str):
    """HTML that is already escaped. Convert user text only with `build_tag` or `join_markup`."""


VOID_ELEMENTS = {"img", "meta", "br"}


def join_markup(*children: object) -> Markup:
    """Concatenates `children`: text, Markup or iterables of them. Text is escaped and None is skipped."""
    parts = []
    for child in children:
        if isinstance(child, Markup):
            parts.append(str(child))
        elif isinstance(child, Iterable) and not isinstance(child, str):
            parts.append(join_markup(*child))
        elif child is not None:
            parts.append(escape(str(child)))
    return Markup("".join(parts))


def build_tag(selector: str, *children: object, **attributes: object) -> Markup:
    """`build_tag("td.number", 3, data_x=1)` returns `<td class="number" data-x="1">3</td>`."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    attribute_text = "".join(
        f' {key.replace("_", "-")}="{escape(f"{value:.1f}" if isinstance(value, float) else str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(
        f"<{name}{attribute_text}>" + ("" if name in VOID_ELEMENTS else f"{join_markup(*children)}</{name}>")
    )


def embed_png(data: bytes, alt_text: str, **attributes: object) -> Markup:
    return build_tag(
        "img", src="data:image/png;base64," + base64.b64encode(data).decode(), alt=alt_text, **attributes
    )
