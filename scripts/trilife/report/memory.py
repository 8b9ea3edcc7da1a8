"""Builds the memory section: traffic, cache hit rates and DRAM efficiency."""

from collections import Counter

from trilife.report.markup import Markup, build_tag
from trilife.report.pipeline import MEMORY_COLOR
from trilife.report.widgets import (
    IDLE_COLOR,
    PALETTE,
    build_card,
    build_columns,
    build_figures,
    build_hint,
    build_meter,
    build_section,
    build_stacked_bar,
    build_table,
    format_name,
    format_percent,
    format_si,
    safe_divide,
)
from trilife.results import Run

DRAM_MODULE, L2_MODULE = "memory.partition.dram", "memory.partition.l2"
CACHE_MODULES = {
    "Index": "distributor.cache",
    "Vertex": "gpc.sm.vertex_fetch.cache",
    "Instruction": "gpc.sm.core.instruction_cache",
    "Constant": "gpc.sm.core.constant_cache",
    "Texture": "gpc.sm.texture.cache",
    "L1": "gpc.sm.l1.cache",
    "Pixel": "rop.cache",
}
BUS_COLORS = {
    "read": MEMORY_COLOR,
    "write": PALETTE[3],
    "turnaround": PALETTE[1],
    "spacing": PALETTE[8],
    "row_wait": PALETTE[4],
    "refresh": PALETTE[2],
    "idle": IDLE_COLOR,
}


def get_client_counters(run: Run) -> dict[str, Counter[str]]:
    """Returns the counters of each memory client that has traffic, in descending order of traffic."""
    prefix = "memory.clients."
    clients_by_name = {
        module_type.removeprefix(prefix): counters
        for module_type, counters in run.counter_totals.items()
        if module_type.startswith(prefix) and counters.total()
    }
    return dict(sorted(clients_by_name.items(), key=lambda item: -item[1].total()))


def get_dram_bytes(client: Counter[str]) -> int:
    return client["fill_bytes"] + client["write_back_bytes"]


def build_traffic_card(run: Run) -> Markup:
    clients_by_name = get_client_counters(run)
    max_bytes = max(
        (max(client["crossbar_bytes"], get_dram_bytes(client)) for client in clients_by_name.values()),
        default=0,
    )
    rows = (
        (
            name,
            format_si(client["useful_read_bytes"] + client["useful_write_bytes"], "B"),
            format_si(client["crossbar_bytes"], "B"),
            build_meter(safe_divide(client["crossbar_bytes"], max_bytes)),
            format_si(client["fill_bytes"], "B"),
            format_si(client["write_back_bytes"], "B"),
            build_meter(safe_divide(get_dram_bytes(client), max_bytes), MEMORY_COLOR),
        )
        for name, client in clients_by_name.items()
    )
    return build_card(
        "Bytes by client",
        build_table(
            ("Client", ">Requested", ">Crossbar traffic", "", ">DRAM reads", ">DRAM writes", ""), rows
        ),
    )


def build_hit_rate_card(run: Run) -> Markup:
    l2 = run.get_counters(L2_MODULE)
    counts = {
        name: (run.get_counters(module_type)["hits"], run.get_counters(module_type)["misses"])
        for name, module_type in CACHE_MODULES.items()
    }
    counts["L2"] = (l2["read_hits"] + l2["read_merges"], l2["read_misses"])
    rows = (
        (
            name,
            format_si(hits + misses),
            build_meter(safe_divide(hits, hits + misses)),
            format_percent(hits, hits + misses),
        )
        for name, (hits, misses) in counts.items()
        if hits + misses
    )
    return build_card("Caches", build_table(("Cache", ">Accesses", "", ">Hit rate"), rows))


def build_dram_card(run: Run) -> Markup:
    dram = run.get_counters(DRAM_MODULE)
    read_latency = safe_divide(dram["read_latency_clocks"], dram["reads"])
    bus_clocks = {state: dram[f"bus_{state}_clocks"] for state in BUS_COLORS}
    data_clocks, total_clocks = bus_clocks["read"] + bus_clocks["write"], sum(bus_clocks.values())
    return build_card(
        "DRAM",
        build_figures(
            {
                "data-bus utilisation": format_percent(data_clocks, total_clocks),
                "DRAM efficiency": format_percent(data_clocks, total_clocks - bus_clocks["idle"]),
                "DRAM bus occupancy": format_percent(
                    total_clocks - bus_clocks["idle"] - bus_clocks["row_wait"], total_clocks
                ),
                "row hit rate": format_percent(
                    dram["row_hits"], dram["row_hits"] + dram["row_misses"] + dram["row_conflicts"]
                ),
                "read latency (DRAM clocks)": f"{read_latency:.0f}",
            }
        ),
        build_hint(
            "Utilisation is the fraction of all clocks that carried data, i.e. of the peak bandwidth. "
            "Efficiency is the same fraction over the clocks in which an access was pending. "
            "Occupancy is utilisation plus turnaround, spacing (tCCD) and refresh."
        ),
        build_tag("h4", "Data-bus clocks"),
        build_stacked_bar(
            [(format_name(state), bus_clocks[state], color) for state, color in BUS_COLORS.items()]
        ),
        build_hint(f"Compression saved {format_si(run.get_counters(L2_MODULE)['saved_bytes'], 'B')}."),
    )


def build_memory_section(run: Run) -> Markup:
    return build_section(
        "Memory",
        "Traffic per client, cache hit rates and DRAM efficiency.",
        build_traffic_card(run),
        build_columns(build_hit_rate_card(run), build_dram_card(run)),
    )
