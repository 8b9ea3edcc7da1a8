"""Reusable page elements, and formatting of numbers and names."""

from collections.abc import Iterable, Mapping, Sequence

from trilife.report.markup import Markup, build_tag

PALETTE = ("#3b6fd4", "#e08a1e", "#8a5cd0", "#1d9a8a", "#d4507a", "#5a9a2e", "#b0763c", "#4aa3d8", "#c2b02c")
IDLE_COLOR = "#d5d9e0"
ACRONYMS = {
    word: word.upper() for word in ("dram", "rop", "l1", "l2", "z", "fifo", "sfu", "sm", "tlb", "mmu", "gpc")
} | {"sms": "SMs", "gpcs": "GPCs"}


def safe_divide(numerator: float, denominator: float) -> float:
    """Returns `numerator / denominator`, or 0 if `denominator` is 0."""
    return numerator / denominator if denominator else 0.0


def format_percent(numerator: float, denominator: float) -> str:
    return f"{100 * safe_divide(numerator, denominator):.0f}%" if denominator else "–"


def format_si(value: float, unit: str = "") -> str:
    """Formats `value` with three significant digits and an SI prefix, such as 12.3 M or 4.56 kB."""
    for prefix in ("", "k", "M", "G", "T"):
        if abs(value) < 999.5 or prefix == "T":
            break
        value /= 1000
    return f"{value:.3g} {prefix}{unit}".strip()


def format_name(name: str) -> str:
    """Converts a snake_case `name` to display text, with acronyms in upper case."""
    return " ".join(ACRONYMS.get(word, word) for word in name.split("_"))


def build_section(title: str, introduction: object, *children: object) -> Markup:
    anchor = title.lower().replace(" ", "-")
    return build_tag(
        "section", build_tag("h2", title), build_tag("p.lead", introduction), *children, id=anchor
    )


def build_card(title: str | None, *children: object) -> Markup:
    return build_tag("div.card", title and build_tag("h3", title), *children)


def build_columns(*cards: object) -> Markup:
    return build_tag("div.columns", *cards)


def build_hint(*children: object) -> Markup:
    return build_tag("p.hint", *children)


def build_figures(values: Mapping[str, object]) -> Markup:
    return build_tag(
        "dl.figures",
        (build_tag("div", build_tag("dd", value), build_tag("dt", name)) for name, value in values.items()),
    )


def build_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """Builds a table. A heading that starts with `>` marks a right-aligned numeric column."""
    styles = [".number" if heading.startswith(">") else "" for heading in headings]
    header_row = build_tag(
        "tr",
        (build_tag("th" + style, text.lstrip(">")) for style, text in zip(styles, headings, strict=True)),
    )
    body = (
        build_tag("tr", (build_tag("td" + style, cell) for style, cell in zip(styles, row, strict=True)))
        for row in rows
    )
    return build_tag(
        "div.scroll-x", build_tag("table", build_tag("thead", header_row), build_tag("tbody", body))
    )


def build_meter(fraction: float, color: str = PALETTE[0]) -> Markup:
    return build_tag(
        "span.meter", build_tag("i", style=f"width:{100 * min(fraction, 1):.1f}%;background:{color}")
    )


def build_legend_entry(color: str, *label: object) -> Markup:
    return build_tag("span.legend-entry", build_tag("i", style=f"background:{color}"), *label)


def build_stacked_bar(parts: Sequence[tuple[str, float, str]], total: float | None = None) -> Markup:
    """Builds a stacked bar and its legend from (name, amount, colour) tuples.

    `total` defaults to the sum of the amounts. Pass 100 if they are rounded percentages.
    """
    full_scale = total or sum(amount for _, amount, _ in parts)
    segments = [
        (f"{name} {format_percent(amount, full_scale)}", amount, color)
        for name, amount, color in parts
        if amount > 0
    ]
    bar = (
        build_tag("i", title=label, style=f"flex:{amount / full_scale:.4f};background:{color}")
        for label, amount, color in segments
    )
    legend = (
        build_legend_entry(color, label) for label, amount, color in segments if amount >= full_scale / 200
    )
    return build_tag("div.stacked", build_tag("div.bar", bar), build_tag("div.legend", legend))


def build_ranking_table(
    heading: str, amounts: Mapping[str, float], unit: str = "", color: str = PALETTE[0]
) -> Markup:
    """Builds a table with one bar per amount, in descending order."""
    total, max_amount = sum(amounts.values()), max(amounts.values(), default=0)
    rows = (
        (
            name,
            build_meter(amount / max_amount, color),
            f"{amount:,.1f}" if unit == "µJ" else format_si(amount),
            format_percent(amount, total),
        )
        for name, amount in sorted(amounts.items(), key=lambda item: -item[1])
        if amount > 0
    )
    return build_table((heading, "", f">{unit}", ">Share"), rows)
