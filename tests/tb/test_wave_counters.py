"""Integrates the state signals of a VCD file, and compares the totals with the counters in stats.json."""

import json
import re
from collections import Counter

import pytest
from programs import SCENE, read_vcd, run_program

# This shader waits for the SFU pipe, for textures and for local memory, and has bank conflicts.
BUSY_SCENE = SCENE.replace(
    "void main() { color = vec4(0.5); }",
    "void main() { color = gl_FragCoord; float a[12]; for (int i = 0; i < 12; ++i) "
    "{ color = sin(color) * color.yzwx + color.zwxy; a[i] = color.x; } color.w = a[int(color.y) & 7]; }",
)
CHIP_OPTIONS = {
    "default": [],
    "contended": [
        "--set=sm.policy=two_level",
        "--set=sm.schedulers=2",
        "--set=sm.register_banks=1",
        "--set=sm.textures_in_flight=1",
        "--set=sm.scalar_interpolation=true",
    ],
}
CORE = "gpu.gpc0.sm0.core"


def record_waves(directory, *options):
    scene = directory / "scene.yaml"
    scene.write_text(BUSY_SCENE)
    chip = ["--config=tegra-x1", "--set=sms=1"]
    run_program("trilife", "run", scene, "--frames=2", *chip, "--out", directory / "out", *options)
    return json.loads((directory / "out/stats.json").read_text()), read_vcd(directory / "out/waves.vcd")


def integrate_signals(vcd, prefix, suffix, start, end):
    """Returns the cycles of 1 ns between `start` and `end` for which the matching signals had each value."""
    times = Counter()
    for name, changes in vcd.changes.items():
        if name.startswith(prefix) and name.endswith(suffix):
            end_times = [time for time, _ in changes[1:]] + [end]
            for (time, value), end_time in zip(changes, end_times, strict=True):
                times[value] += max(min(end_time, end) - max(time, start), 0)
    return Counter({value: time / 1000 for value, time in times.items()})


@pytest.fixture(scope="module", params=CHIP_OPTIONS)
def recording(request, tmp_path_factory):
    options = CHIP_OPTIONS[request.param]
    return options, *record_waves(tmp_path_factory.mktemp(request.param), *options, "--wave-view=all")


def get_frame_intervals(stats, vcd):
    ends = [vcd.find_first_time("gpu.front_end.frames_done", number) for number in (1, 2)]
    return zip(stats["frames"], [0, ends[0]], ends, strict=True)


def assert_stalls_match(counters, cycles):
    dispatch_units = 2
    slots = {
        name.removeprefix("slots_"): count for name, count in counters.items() if name.startswith("slots_")
    }
    slots["issue"] = slots.pop("unpaired") + counters["warp_instructions"]
    assert {reason: cycles[reason] * dispatch_units for reason in slots} == slots
    assert slots["pipe_busy"] > 0 and slots["texture"] > 0


def test_stall_reasons_add_up_to_the_slot_counters(recording):
    _, stats, vcd = recording
    for frame, start, end in get_frame_intervals(stats, vcd):
        assert_stalls_match(frame["units"][CORE], integrate_signals(vcd, CORE, ".stall", start, end))


def test_stall_reasons_add_up_in_a_frame_window(recording, tmp_path):
    stats, vcd = record_waves(tmp_path, *recording[0], "--wave-units=gpc0.sm0.core", "--wave-window=frame=2")
    cycles = integrate_signals(vcd, CORE, ".stall", vcd.times[0], vcd.times[-1])
    assert_stalls_match(stats["frames"][1]["units"][CORE], cycles)


def test_window_starting_during_a_stall_shows_the_same_reasons(recording, tmp_path):
    options, _, full_vcd = recording
    issue_times = [time for time, value in full_vcd.changes[f"{CORE}.scheduler0.stall"] if value == "issue"]
    start, end = issue_times[len(issue_times) // 3] - 1000, issue_times[len(issue_times) // 2] - 1000
    _, vcd = record_waves(
        tmp_path, *options, "--wave-units=gpc0.sm0.core", f"--wave-window=time={start}ps..{end}ps"
    )
    expected = integrate_signals(full_vcd, CORE, ".stall", start, end)
    assert +integrate_signals(vcd, CORE, ".stall", start, end) == +expected


def test_pipes_and_resident_warps_add_up_to_their_counters(recording):
    _, stats, vcd = recording
    for frame, start, end in get_frame_intervals(stats, vcd):
        counters = frame["units"][CORE]
        pipes = integrate_signals(vcd, CORE, ".pipe", start, end)
        del pipes["idle"]
        assert pipes == {pipe: counters[f"{pipe}_instructions"] for pipe in pipes}
        assert pipes.total() == counters["warp_instructions"]
        resident_warp_histogram = integrate_signals(vcd, f"{CORE}.resident_", "_warps", start, end)
        assert (
            sum(count * cycles for count, cycles in resident_warp_histogram.items())
            == counters["resident_warp_cycles"]
        )


def test_warp_states_add_up_to_the_issue_and_resident_cycles(recording):
    _, stats, vcd = recording
    for frame, start, end in get_frame_intervals(stats, vcd):
        counters = frame["units"][CORE]
        states = integrate_signals(vcd, f"{CORE}.scheduler", "_state", start, end)
        assert 2 * states["issue"] == counters["warp_instructions"] + counters["slots_unpaired"]
        assert states["ready"] > 0 and states["texture"] > 0 and states["pipe_busy"] > 0
        # A slot is also resident during the launch latency of 32 cycles, and until its outputs have left.
        warp_count = counters["pixel_warps_launched"] + counters["vertex_warps_launched"]
        scheduled_cycles = states.total() - states["no_warp"]
        assert 0 < scheduled_cycles <= counters["resident_warp_cycles"] - 32 * warp_count


def test_instruction_text_matches_the_listing(tmp_path):
    _, vcd = record_waves(tmp_path, "--wave-view=warps")
    opcodes = {}
    for section in re.split(r"^(?=shader \d)", (tmp_path / "out/shaders.txt").read_text(), flags=re.M)[1:]:
        for shader in re.findall(r"\d+", section.split(":")[0]):
            for index, opcode in re.findall(r"^ +(\d+)  (?:@\S+ )?(\w+)", section, flags=re.M):
                opcodes[int(shader), int(index)] = opcode

    def get_value(signal, time):
        return [value for start, value in vcd.changes[f"{CORE}.scheduler0.{signal}"] if start <= time][-1]

    changes = vcd.changes[f"{CORE}.scheduler0.instruction_text"]
    issues = [(time, text) for time, text in changes[:400] if get_value("stall", time) == "issue"]
    assert len(issues) > 100
    for time, text in issues:
        assert opcodes[get_value("shader", time), get_value("instruction", time)] in text


def test_unit_states_and_front_end_waits_add_up_to_their_counters(recording):
    _, stats, vcd = recording
    wait_counters = {"commands": "command", "rops": "rop"} | {
        reason: reason for reason in ("context", "drain", "copy", "query")
    }
    for frame, start, end in get_frame_intervals(stats, vcd):
        for unit, counters in frame["units"].items():
            if f"{unit}.state" not in vcd.widths:
                continue
            cycles = integrate_signals(vcd, f"{unit}.state", "", start, end)
            expected = {state: counters[f"{state}_cycles"] for state in ("busy", "starved", "blocked")}
            scale = sum(expected.values()) / cycles.total()  # DRAM has a separate clock.
            assert {state: cycles[state] * scale for state in expected} == pytest.approx(expected, abs=1), (
                unit
            )
        waits = integrate_signals(vcd, "gpu.front_end.waits_for", "", start, end)
        for reason, counter in wait_counters.items():
            assert waits[reason] == frame["units"]["gpu.front_end"][f"{counter}_wait_cycles"], reason
