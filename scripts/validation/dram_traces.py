"""Write single-channel DRAM traces, with one `0xADDR READ|WRITE cycle` per line.

Requests are 64 bytes long and address the first 2 GiB. No trace repeats an address, so a controller gains
nothing from coalescing or forwarding.
"""

import argparse
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

LINE_BYTES = 64
COLUMN_COUNT, BANK_COUNT, ROW_COUNT = 128, 16, 16384
LINE_COUNT = COLUMN_COUNT * BANK_COUNT * ROW_COUNT
MAX_REQUEST_COUNT = COLUMN_COUNT * ROW_COUNT
DEFAULT_REQUEST_COUNT = 100_000
# Data bus occupancy of one request, which is the request interval at 100% load.
BURST_CYCLES = {"gddr5": 2, "ddr4": 4}

Request = tuple[int, bool]  # A request is a line index and a write flag.


class RandomGenerator:
    """SplitMix64, which gives the same sequence on every Python version."""

    def __init__(self, seed: int) -> None:
        self.state = seed

    def next_int(self, bound: int) -> int:
        self.state = z = (self.state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return (z ^ z >> 31) % bound

    def generate_distinct(self, bound: int) -> Iterator[int]:
        seen: set[int] = set()
        while len(seen) < bound:
            if (value := self.next_int(bound)) not in seen:
                seen.add(value)
                yield value


def generate_sequential(rng: RandomGenerator, is_write: bool) -> Iterator[Request]:
    return ((line % LINE_COUNT, is_write) for line in count(rng.next_int(LINE_COUNT)))


def generate_random(rng: RandomGenerator, write_thirds: int) -> Iterator[Request]:
    """Yields requests for distinct random lines. Each is a write with probability `write_thirds` / 3."""
    return ((line, rng.next_int(3) < write_thirds) for line in rng.generate_distinct(LINE_COUNT))


def generate_row_conflicts(rng: RandomGenerator) -> Iterator[Request]:
    """Yields reads of one bank. A row repeats only after all other rows have been accessed."""
    bank, first_row, row_stride = (
        rng.next_int(BANK_COUNT),
        rng.next_int(ROW_COUNT),
        rng.next_int(ROW_COUNT) | 1,
    )
    for i in count():
        row, column = (first_row + i * row_stride) % ROW_COUNT, (i + i // ROW_COUNT) % COLUMN_COUNT
        yield (row * BANK_COUNT + bank) * COLUMN_COUNT + column, False


def generate_four_streams(rng: RandomGenerator) -> Iterator[Request]:
    """Interleaves two read streams and two write streams, each in its own quarter of memory."""
    base_lines = [stream * LINE_COUNT // 4 + rng.next_int(LINE_COUNT // 8) for stream in range(4)]
    return ((base_lines[i % 4] + i // 4, i % 2 == 1) for i in count())


def generate_256_byte_runs(rng: RandomGenerator) -> Iterator[Request]:
    """Yields aligned 256-byte reads at random addresses."""
    return ((4 * run + i, False) for run in rng.generate_distinct(LINE_COUNT // 4) for i in range(4))


def write_trace(path: Path, requests: Iterator[Request], line_bytes: int, interval_cycles: int) -> None:
    with path.open("w", newline="\n") as file:
        for i, (line, is_write) in enumerate(requests):
            file.write(f"0x{line * line_bytes:08X} {'WRITE' if is_write else 'READ'} {i * interval_cycles}\n")


def write_traces(directory: Path, request_count: int = DEFAULT_REQUEST_COUNT, seed: int = 1) -> None:
    if not 1 <= request_count <= MAX_REQUEST_COUNT:
        raise ValueError(f"the request count ({request_count}) must be between 1 and {MAX_REQUEST_COUNT}")

    def make_rng(stream_index: int) -> RandomGenerator:
        return RandomGenerator(seed * 16 + stream_index)

    def write_named_trace(name: str, requests: Iterator[Request], interval_cycles: int = 0) -> None:
        write_trace(directory / f"{name}.trace", islice(requests, request_count), LINE_BYTES, interval_cycles)

    directory.mkdir(parents=True, exist_ok=True)
    write_named_trace("seq_read", generate_sequential(make_rng(0), is_write=False))
    write_named_trace("seq_write", generate_sequential(make_rng(1), is_write=True))
    write_named_trace("rand_read", generate_random(make_rng(2), write_thirds=0))
    write_named_trace("rand_mix", generate_random(make_rng(3), write_thirds=1))
    write_named_trace("row_conflict", generate_row_conflicts(make_rng(4)))
    write_named_trace("four_streams", generate_four_streams(make_rng(5)))
    write_named_trace("runs_256", generate_256_byte_runs(make_rng(6)))
    for device, burst_cycles in BURST_CYCLES.items():
        write_named_trace(
            f"rand_read_load10.{device}", generate_random(make_rng(7), write_thirds=0), burst_cycles * 10
        )
        write_named_trace(
            f"seq_read_load40.{device}",
            generate_sequential(make_rng(8), is_write=False),
            burst_cycles * 10 // 4,
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--requests", type=int, default=DEFAULT_REQUEST_COUNT, metavar="N")
    args = parser.parse_args()
    try:
        write_traces(args.out, args.requests, args.seed)
    except ValueError as error:
        parser.error(str(error))
    return 0
