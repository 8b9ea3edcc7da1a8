"""Formats a table as CSV and as terminal text."""

from typing import Any

import pandas as pd

TERMINAL_DIGITS = 4


def format_cell(value: Any, digits: int = 12) -> str:
    if pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e18 else f"{value:.{digits}g}"
    return str(value)


def encode_csv(frame: pd.DataFrame) -> bytes:
    def escape_cell(value: Any) -> str:
        # An apostrophe prevents a spreadsheet from evaluating the text as a formula.
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        return "'" * is_formula + format_cell(value)

    text: str = (
        frame.astype(object)
        .applymap(escape_cell)
        .rename(columns=escape_cell)
        .to_csv(index=False, lineterminator="\r\n")
    )
    return text.encode(errors="surrogateescape")


def format_table(frame: pd.DataFrame) -> str:
    return str(
        frame.astype(object)
        .applymap(lambda value: format_cell(value, TERMINAL_DIGITS))
        .to_string(index=False)
    )
