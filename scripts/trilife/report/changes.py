"""Builds the section with the results of `trilife sensitivity`."""

from trilife.report.markup import Markup, build_tag
from trilife.report.overview import build_settings_list, describe_suggestion
from trilife.report.widgets import PALETTE, build_card, build_meter, build_section, build_table, format_name
from trilife.results import Run

HEADINGS = ("Settings", "", ">Speed-up", ">Area", ">Power", ">Energy", "Evidence", "Then limited by")


def format_ratio_change(ratio: str) -> Markup:
    percent = 100 * (float(ratio) - 1)
    return build_tag("span.unchanged", "0%") if abs(percent) < 0.05 else build_tag("span", f"{percent:+.1f}%")


def build_change_section(baseline: Run, changes: list[dict[str, str]]) -> Markup:
    max_gain = max((float(change["speedup"]) - 1 for change in changes), default=0)
    rows = (
        (
            build_settings_list(change["settings"].split()),
            build_meter(max(float(change["speedup"]) - 1, 0) / max(max_gain, 0.01), PALETTE[3]),
            build_tag("b", f"{float(change['speedup']):.3f}×"),
            *(format_ratio_change(change[f"{name}_ratio"]) for name in ("area", "power", "energy")),
            describe_suggestion(change),
            format_name(change["limit"]),
        )
        for change in changes
    )
    frame = baseline.frame
    return build_section(
        "What to change",
        f"Each change was simulated. The baseline takes {frame['microseconds']:,.1f} µs, with an estimated "
        f"{baseline.stats['estimated_area_mm2']:,.1f} mm² and {frame['estimated_power_w']:,.1f} W. "
        "The sections below analyse it.",
        build_card(None, build_table(HEADINGS, rows)),
    )
