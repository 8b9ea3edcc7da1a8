"""Progress bar for long-running loops."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def show_progress(
    items: Iterable[Item], description: str, total: int | None = None, initial_count: int = 0
) -> Iterable[Item]:
    """Wraps `items` in a progress bar, which appears after one second and only on a terminal."""
    bar: Iterable[Item] = tqdm(
        items,
        desc=description,
        total=total,
        leave=False,
        initial=initial_count,
        delay=1,
        disable=not sys.stderr.isatty(),
        unit=" points",
    )
    return bar
