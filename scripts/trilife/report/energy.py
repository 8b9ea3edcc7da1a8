"""Builds the section that shows the chip's estimated area, and the frame's power and energy, by unit."""

from trilife.report.markup import Markup, build_tag
from trilife.report.widgets import (
    PALETTE,
    build_card,
    build_figures,
    build_meter,
    build_ranking_table,
    build_section,
    build_table,
    format_name,
    safe_divide,
)
from trilife.results import Run


def build_area_and_power_table(run: Run) -> Markup:
    areas, static_watts = (
        run.stats["estimated_area_by_unit_mm2"],
        run.stats["estimated_static_power_by_unit_w"],
    )
    watts = run.frame["estimated_power_by_unit_w"]
    rows = (
        (
            format_name(unit),
            build_meter(safe_divide(areas.get(unit, 0), max(areas.values())), PALETTE[0]),
            f"{areas[unit]:,.1f}" if unit in areas else "–",
            build_meter(safe_divide(watts[unit], max(watts.values())), PALETTE[6]),
            f"{watts[unit]:,.2f}",
            f"{static_watts[unit]:,.2f}",
        )
        for unit in sorted(watts, key=lambda unit: -watts[unit])
        if watts[unit] > 0 or areas.get(unit, 0) > 0
    )
    return build_table(("Unit", "Area", ">mm²", "Power", ">W", ">Static W"), rows)


def build_energy_section(run: Run) -> Markup:
    frame, stats = run.frame, run.stats
    figures = {
        "average power": f"{safe_divide(frame['estimated_energy_uj'], frame['microseconds']):,.1f} W",
        "energy per frame": f"{frame['estimated_energy_uj'] / 1000:.3g} mJ",
    }
    if "estimated_area_mm2" in stats:
        figures |= {
            "static power": f"{stats['estimated_static_power_w']:,.1f} W",
            f"area at {stats['process_nm']:g} nm": f"{stats['estimated_area_mm2']:,.1f} mm²",
            "supply voltage": f"{stats['voltage']:.2f} V",
        }
        table = build_area_and_power_table(run)
    else:  # A stored result may have only energies.
        energies = {format_name(unit): value for unit, value in frame["estimated_energy_by_unit_uj"].items()}
        table = build_ranking_table("Unit", energies, "µJ", PALETTE[6])
    return build_section(
        "Energy",
        (
            "Estimated from the config’s sizes and the frame’s event counts, with the costs in its ",
            build_tag("code", "area"),
            " and ",
            build_tag("code", "energy"),
            " sections.",
        ),
        build_card("Area and power by unit", build_figures(figures), table),
    )
