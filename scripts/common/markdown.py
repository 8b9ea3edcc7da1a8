"""Formats Markdown tables and inserts them into pages of the manual."""

from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).resolve().parents[2] / "docs"


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def replace_block(page: Path, name: str, text: str) -> None:
    """Replaces the text of `page` between `<!-- NAME -->` and `<!-- end -->`."""
    start_marker, end_marker = f"<!-- {name} -->\n", "<!-- end -->\n"
    prefix, suffix = page.read_text().split(start_marker)
    page.write_text(f"{prefix}{start_marker}{text}\n{suffix[suffix.index(end_marker) :]}")
