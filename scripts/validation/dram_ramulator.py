"""The devices, traces and settings with which trilife-dram is compared with Ramulator 2.

ramulator2_results.csv holds the results of Ramulator 2 at commit 7bead6c, with these settings:

- the organisation and timing presets that `Device.ramulator_presets` names, unchanged;
- the controllers GenericDDR, LPDDR5 or HBM34, the scheduler FRFCFS and the row policy Open;
- read and write buffers of 64 entries per pseudo channel, with the default watermarks;
- the refresh managers AllBank, and PerBank or HBM34PerBankRefresh. It does not schedule DDR5's REFsb.

Its requests were address vectors, decoded as `CONTROLLER_SETTINGS` decodes the addresses, and were offered at
one per tick. `cycles` counts command clocks until the last data transfer ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from validation.dram_traces import RandomGenerator, Request, write_trace

CONTROLLER_SETTINGS = (
    "mapping=row-bank-column-group",
    "bank_hash=false",
    "page_policy=open",
    "read_entries=64",
    "write_entries=64",
    "drain_start=0.8",
    "drain_stop=0.2",
    "link={depth: 2, latency: 1}",
)
REQUEST_COUNT = 10_000
ROW_COUNT = 16384  # Every device has at least this many rows.


@dataclass(frozen=True)
class Device:
    ramulator_presets: tuple[str, str]
    burst_bytes: int
    burst_cycles: int  # The interval between requests at 100% load.
    bursts_per_row_index: int  # The number of bursts in one row of every bank.
    settings: tuple[str, ...] = ()  # The differences of Ramulator's presets from trilife's.

    def list_settings(self, refresh: str) -> list[str]:
        settings = (
            *CONTROLLER_SETTINGS,
            *self.settings,
            f"interleave_bytes={self.burst_bytes}",
            f"refresh={refresh}",
        )
        return [f"dram.{setting}" for setting in settings]


DEVICES = {
    "gddr6-14000": Device(("GDDR6_8Gb_x16", "GDDR6_14000_1350mV_double"), 32, 2, 16 * 64),
    "lpddr5-6400": Device(("LPDDR5_8Gb_x16", "LPDDR5_6400"), 32, 2, 16 * 64),
    # Ramulator refreshes DDR5 in the normal mode, not in the fine-granularity mode.
    "ddr5-4800": Device(
        ("DDR5_16Gb_x8", "DDR5_4800B"), 64, 8, 32 * 64, ("timing={rfc: 295 ns, refi: 3.9 us}",)
    ),
    # The two simulators have different estimates of the timings that JEDEC leaves to the vendor.
    "hbm3-5238": Device(
        ("HBM3_16Gb_8hi", "HBM3_6400Mbps"),
        32,
        1,
        64 * 32,
        (
            "data_rate=6400",
            "timing={cl: 20, cwl: 10, rcd_read: 31, rcd_write: 15, rp: 26, ras: 45, wr: 33, rtp: 9}",
            "timing={rrd_s: 4, rrd_l: 5, faw: 24, wtr_s: 7, wtr_l: 10, ppd: 2}",
        ),
    ),
}


def generate_requests(trace: str, device: Device) -> Iterator[Request]:
    """Yields the requests of `trace`, without repeating an address. A line is one burst."""
    rng = RandomGenerator(1)
    line_count = device.bursts_per_row_index * ROW_COUNT
    if trace.startswith("seq_"):
        return ((line, trace == "seq_write") for line in count())
    if trace == "row_conflict":
        # One bank serves these reads one row cycle apart, so a shorter trace suffices.
        return ((row * device.bursts_per_row_index, False) for row in range(REQUEST_COUNT // 10))
    write_thirds = 1 if trace == "rand_mix" else 0
    return ((line, rng.next_int(3) < write_thirds) for line in rng.generate_distinct(line_count))


def write_device_trace(path: Path, trace: str, device: Device) -> None:
    interval_cycles = 10 * device.burst_cycles if trace == "rand_read_load10" else 0
    write_trace(
        path, islice(generate_requests(trace, device), REQUEST_COUNT), device.burst_bytes, interval_cycles
    )
