"""Tests the presets, logs and waveforms of trilife-dram, and its agreement with Ramulator 2."""

import csv
import json
import re
import subprocess
import sys
from collections import Counter

import pytest
from programs import BIN_DIRECTORY, ROOT, read_gtkw_signals, read_vcd, run_program


def run_channel(output_directory, *arguments):
    run_program("trilife-dram", "--set=traffic.requests=2000", *arguments, "--out", output_directory)
    return json.loads((output_directory / "stats.json").read_text())


def read_log(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_devices_agree_with_ramulator():
    command = [
        ROOT / "scripts/validate.py",
        "dram",
        "--peer=ramulator2",
        "--trilife-dram",
        BIN_DIRECTORY / "trilife-dram",
    ]
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=False)
    assert "42 of 42 runs are within tolerance" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize("chip, peak_gigabytes_per_second", [("gtx980", 28), ("h100", 3352 / 80)])
def test_chip_preset_selects_its_channel(chip, peak_gigabytes_per_second, tmp_path):
    stats = run_channel(tmp_path, "--config", chip)
    assert stats["gigabytes_per_second"] / stats["bus_utilization"] == pytest.approx(
        peak_gigabytes_per_second, rel=0.001
    )


# The card's fractions of its peak bandwidth, which docs/dram.md lists.
@pytest.mark.parametrize(
    "traffic, expected_utilization",
    [
        ("{streams: 1, run_length: 100000, write_share: 0, request_bytes: 128}", 0.945),
        ("{streams: 1, run_length: 100000, write_share: 1, request_bytes: 128}", 0.983),
        ("{run_length: 64, write_share: 0.5, request_bytes: 256}", 0.904),
        ("{run_length: 1, write_share: 0, request_bytes: 64}", 0.597),
    ],
)
def test_h100_channel_has_the_measured_bandwidth(traffic, expected_utilization, tmp_path):
    stats = run_channel(tmp_path, "--config=h100", "--set=traffic.requests=20000", f"--set=traffic={traffic}")
    assert stats["bus_utilization"] == pytest.approx(expected_utilization, rel=0.05)


def test_setting_of_another_unit_is_an_error(tmp_path):
    arguments = ("--config=gtx980", "--set=gpcs=2", "--out", tmp_path)
    assert "unknown key 'gpcs'" in run_program("trilife-dram", *arguments, expected_status=2)


def test_logs_agree_with_the_statistics(tmp_path):
    stats = run_channel(tmp_path, "--config=hbm3-5238", "--set=log={commands: true, requests: true}")
    commands, requests = read_log(tmp_path / "commands.csv"), read_log(tmp_path / "requests.csv")
    counts = Counter(row["command"] for row in commands)
    assert (counts["ACT"], counts["REFPB"]) == (stats["activates"], stats["refreshes"])
    assert sum(counts[name] for name in ("RD", "RDA", "WR", "WRA")) == len(requests) == 2000
    assert max(int(row["end_cycle"]) for row in requests) == stats["cycles"]
    latencies = [int(row["latency"]) for row in requests if row["type"] == "read"]
    assert sum(latencies) / len(latencies) == pytest.approx(stats["mean_read_latency"])
    assert Counter(row["row_outcome"] for row in requests)["hit"] == round(2000 * stats["row_hit_rate"])


def test_logs_give_the_location_of_an_address_vector(tmp_path):
    trace = tmp_path / "vector.trace"
    trace.write_text("W 0,1,0,2,3,100,0\n")
    run_channel(tmp_path / "out", trace, "--config=hbm3-5238", "--set=log={commands: true, requests: true}")
    rows = read_log(tmp_path / "out/commands.csv") + read_log(tmp_path / "out/requests.csv")
    levels = ("pseudo_channel", "stack_id", "bank_group", "bank", "row")
    assert [",".join(row[level] for level in levels) for row in rows] == ["1,0,2,3,100"] * 3


def test_waves_name_the_page_policy_as_the_cause(tmp_path):
    for policy in ("open", "closed"):
        run_channel(tmp_path / policy, f"--set=dram.page_policy={policy}", "--vcd")
        vcd = read_vcd(tmp_path / policy / "waves.vcd")
        assert ("reopen" in vcd.get_values("dram.idle_cause")) == (policy == "closed")
    assert {"tRAS", "tRP", "tRCD"} <= set(vcd.get_values("dram.bank0_waits_for"))
    assert {"dram.idle_cause", "dram.bank15_waits_for", "dram.bank0_client"} <= set(
        read_gtkw_signals(tmp_path / "closed/waves.gtkw")
    )


def test_numeric_waves_list_their_texts(tmp_path):
    run_channel(tmp_path, "--wave-numbers")
    values = read_vcd(tmp_path / "waves.vcd", allow_strings=False).get_values("dram.bank0_waits_for")
    value = re.search(r"\$comment text (\d+): tRCD \$end", (tmp_path / "waves.vcd").read_text())[1]
    assert int(value) in values
