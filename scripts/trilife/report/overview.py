"""Builds the first section of the page: summary figures, the rendered image and the bottleneck."""

from collections.abc import Iterable

from trilife.report.markup import Markup, build_tag, embed_png, join_markup
from trilife.report.pipeline import ACTIVITY_COLORS, BLOCKS, DRAM_STAGE, get_limit_color, get_load_name
from trilife.report.widgets import (
    build_card,
    build_figures,
    build_hint,
    build_meter,
    build_stacked_bar,
    build_table,
    format_name,
    format_si,
    safe_divide,
)
from trilife.resolver import load_parameter_descriptions
from trilife.results import Record, Run

MAX_SUGGESTION_COUNT = 6


def describe_chip(run: Run) -> str:
    blocks = run.frame["blocks"]
    parts = (("raster", "GPC"), ("core", "SM"), ("l2", "memory partition"))
    counts = [(blocks[block]["count"], name) for block, name in parts]
    units = ", ".join(f"{count} {name}{'' if count == 1 else 's'}" for count, name in counts)
    return f"{units}, {run.stats['clock_mhz']:g} MHz"


def build_summary_figures(run: Run) -> Markup:
    frame = run.frame
    microseconds = frame["microseconds"]
    dram_bytes = frame["dram_read_bytes"] + frame["dram_write_bytes"]
    work_counts = (
        {"compute invocations": frame["compute_invocations"]} if frame.get("compute_invocations") else {}
    )
    if frame["vertex_invocations"] or not work_counts:
        work_counts = {
            "triangles": frame["triangles"],
            "pixels shaded": frame["fragment_invocations"],
        } | work_counts
    estimates = {}
    if "estimated_area_mm2" in run.stats:
        area, power = run.stats["estimated_area_mm2"], frame["estimated_power_w"]
        estimates = {f"estimated power, on {area:,.0f} mm²": f"{power:,.1f} W"}
    return build_figures(
        {
            "cycles": f"{frame['cycles']:,}",
            f"{safe_divide(1e6, microseconds):,.0f} frames per second": f"{microseconds:,.1f} µs",
            **{name: format_si(count) for name, count in work_counts.items()},
            "DRAM bandwidth": format_si(safe_divide(dram_bytes * 1e6, microseconds), "B/s"),
            "estimated energy": f"{frame['estimated_energy_uj'] / 1000:.3g} mJ",
        }
        | estimates
    )


def build_frame_image(run: Run) -> Markup:
    return build_tag(
        "figure.frame-image",
        embed_png(
            run.read_bytes("frame.png"),
            "The last frame",
            data_pixels="top" if run.is_vulkan_program else "bottom",
        ),
        build_tag("figcaption", "The last frame. Click a pixel to get the option that traces it."),
    )


def describe_bottleneck(run: Run) -> str:
    bottleneck = run.frame["verdict"]
    stage_explanation = (
        f"During that time the DRAM bus occupancy, which includes turnarounds, tCCD gaps and refresh, was "
        f"{bottleneck['load']}% over all channels and {bottleneck['busiest']}% in the busiest."
        if bottleneck["limit"] == DRAM_STAGE
        else f"During that time it ran at {bottleneck['load']}% of its peak rate over all units, and at "
        f"{bottleneck['busiest']}% in the busiest."
    )
    explanation = {
        "stage": stage_explanation,
        "buffer": f"No stage was saturated, but this buffer was full {bottleneck['load']}% of that time, "
        "so latency was not hidden.",
        "link": f"No stage was saturated, but for {bottleneck['busiest']}% of that time this link’s sender "
        "had no credit while its receiver had no packet, so the queue is too shallow.",
        "driver": "The GPU was idle, waiting for the host CPU to submit work.",
        "latency": "No stage or buffer was saturated. Too little work was in flight to hide latency, "
        "for example around a barrier, a query or a small draw.",
    }[run.limits[bottleneck["limit"]]["kind"]]
    sentences = [f"This was the bottleneck for {bottleneck['share']}% of the frame.", explanation]
    if bottleneck["tied_with"]:
        sentences.append(f"Co-limited by {', '.join(map(format_name, bottleneck['tied_with']))}.")
    if related := bottleneck.get("related"):
        names = ", ".join(map(format_name, related))
        sentences.insert(1, f"With {names}, the DRAM limited {bottleneck['total_share']}%.")
    if bottleneck["stall"]:
        sentences.append(
            f"The most frequent shader stall was “{format_name(bottleneck['stall'])}”, "
            f"in {bottleneck['stall_share']}% of the issue slots of schedulers with warps during that time."
        )
    return " ".join(sentences)


def get_estimated_suggestions(run: Run) -> list[Record]:
    return [suggestion for suggestion in run.frame.get("suggestions", []) if suggestion["gain"]]


def describe_suggestion(suggestion: Record) -> str:
    return f"{format_name(suggestion['cause'])}: {suggestion['evidence']}"


def build_settings_list(settings: Iterable[str]) -> Markup:
    descriptions = load_parameter_descriptions()
    return join_markup(
        build_tag("code.setting", setting, title=descriptions.get(setting.partition("=")[0]))
        for setting in settings
    )


def build_suggestions_card(run: Run) -> Markup | None:
    if not (suggestions := get_estimated_suggestions(run)):
        return None
    rows = (
        (
            build_settings_list(suggestion["settings"]),
            build_meter(suggestion["gain"] / 100),
            f"{suggestion['gain']}%",
            suggestion["kind"],
            describe_suggestion(suggestion),
        )
        for suggestion in suggestions[:MAX_SUGGESTION_COUNT]
    )
    return build_card(
        "Suggestions",
        build_table(("Settings", "", ">Estimated saving", "Kind", "Evidence"), rows),
        build_hint(
            "The savings of frame time are estimated from this run. ",
            build_tag("code", "trilife sensitivity"),
            " simulates the changes.",
        ),
    )


def build_suggested_settings(run: Run) -> Markup:
    bottleneck, suggestions = run.frame["verdict"], get_estimated_suggestions(run)
    best_settings = suggestions[0]["settings"] if suggestions else bottleneck["relief"]
    settings = [setting.split("=") for setting in best_settings]
    rows = (
        (
            build_tag("code", key, title=load_parameter_descriptions().get(key)),
            run.config[key],
            build_tag("b", value),
        )
        for key, value in settings
    )
    next_bottleneck_hint = bottleneck["next"] and build_hint(
        f"The next highest utilisation during that time is {get_load_name(bottleneck['next'])}, "
        f"at {bottleneck['next_load']}%."
    )
    return join_markup(
        suggestions and build_tag("h4", f"First suggestion, for {describe_suggestion(suggestions[0])}"),
        build_table(("Parameter", ">Current", ">Suggested"), rows),
        build_tag("pre.command", " ".join(f"--set {setting}" for setting in best_settings)),
        next_bottleneck_hint,
    )


def build_bottleneck_breakdown(run: Run) -> Markup:
    shares = sorted(run.frame["resources"].items(), key=lambda item: -item[1]["share"])
    return build_stacked_bar(
        [(format_name(name), usage["share"], get_limit_color(run, name)) for name, usage in shares], 100
    )


def build_bottleneck_card(run: Run, title: str = "Bottleneck") -> Markup:
    bottleneck = run.frame["verdict"]
    block = BLOCKS[bottleneck["block"]].title if bottleneck["block"] in BLOCKS else bottleneck["block"]
    cold_frame_hint = build_hint(
        "This frame includes the uploads and cold caches. ",
        "Time a later one" if run.is_vulkan_program else ("Omit ", build_tag("code", "--frames")),
        " for a steady frame.",
    )
    return build_card(
        title,
        build_tag(
            "p.bottleneck",
            "Limited by ",
            build_tag(
                "b",
                format_name(bottleneck["limit"]),
                style=f"border-color:{get_limit_color(run, bottleneck['limit'])}",
            ),
        ),
        build_tag("p", describe_bottleneck(run)),
        build_tag("h4", f"{block} activity during that time"),
        build_stacked_bar(
            [(state, bottleneck[state], color) for state, color in ACTIVITY_COLORS.items()], 100
        ),
        build_tag("h4", "Frame time by bottleneck"),
        build_bottleneck_breakdown(run),
        build_suggested_settings(run),
        cold_frame_hint if run.is_cold else None,
    )


def build_warnings_card(warnings: list[str], title: str = "Warnings") -> Markup | None:
    if not warnings:
        return None
    return build_tag(
        "div.card.warnings",
        build_tag("h3", title),
        build_tag("ul.scroll-y", (build_tag("li", text) for text in warnings)),
    )


def build_overview_section(run: Run) -> Markup:
    cards = build_bottleneck_card(run)
    if run.has_image():
        cards = build_tag("div.columns", build_card(None, build_frame_image(run)), cards)
    return build_tag(
        "section",
        build_warnings_card(run.warnings),
        build_summary_figures(run),
        cards,
        build_suggestions_card(run),
        id="bottleneck",
    )
