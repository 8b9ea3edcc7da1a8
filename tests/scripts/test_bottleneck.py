"""Tests of the bottleneck analysis and the energy estimate."""

import copy
import json
import os

import pytest
import yaml
from bottleneck_scenes import (
    ALPHA_BLEND,
    CHIP_SETTINGS,
    PASSTHROUGH_VERTEX,
    SCENES,
    make_compute_scene,
    make_noise_texture,
    make_scene,
    repeat_statement,
)

from trilife.errors import InputError
from trilife.installation import DATA_DIRECTORY


@pytest.fixture
def simulate_scene(trilife, tmp_path):
    def run_scene(description, settings=(), *options):
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump(description))
        trilife(
            "run", "scene.yaml", *(f"--set={setting}" for setting in [*CHIP_SETTINGS, *settings]), *options
        )
        return json.loads((tmp_path / "out/stats.json").read_text())

    return run_scene


def remove_out_of_range_settings(resolver, settings):
    """A rate at the top of its range stands for no limit, and cannot be doubled."""
    while True:
        try:
            resolver.send_request(configs=[], settings=settings)
            return settings
        except InputError as error:
            valid_settings = [
                item for item in settings if not str(error).startswith(f"--set {item}: expected")
            ]
            if valid_settings == settings:
                return settings
            settings = valid_settings


def measure_bottleneck(simulate_scene, resolver, limit):
    """Simulates the scene for `limit`.

    Returns the reported bottleneck, the speedup from doubling `limit`, a function that measures the speedup
    of other settings, and the settings that double each other resource.
    """
    description, settings = SCENES[limit]
    # Only the first frame has uploads.
    frames = f"--frames={1 if limit == 'host_link' else 2}"
    stats = simulate_scene(description, settings, frames)
    frame = stats["frames"][-1]

    def measure_speedup(extra_settings):
        extra_settings = remove_out_of_range_settings(resolver, sorted(extra_settings))
        return (
            frame["microseconds"]
            / simulate_scene(description, [*settings, *extra_settings], frames)["frames"][-1]["microseconds"]
        )

    # `latency` is excluded because its setting is the clock, which speeds up every unit.
    other_resources = {
        name: entry["relief"] for name, entry in stats["limits"].items() if name not in (limit, "latency")
    }
    bottleneck_settings = set(stats["limits"][limit]["relief"])
    return (
        frame["limit"],
        measure_speedup(bottleneck_settings),
        measure_speedup,
        {
            name: set(settings_to_double) - bottleneck_settings
            for name, settings_to_double in other_resources.items()
        },
    )


@pytest.mark.parametrize("limit", SCENES)
def test_doubling_bottleneck_gives_largest_speedup(simulate_scene, resolver, limit):
    """Doubles all other resources together, or one at a time if TRILIFE_EACH_RESOURCE=1 (takes minutes)."""
    reported_limit, bottleneck_speedup, measure_speedup, other_resources = measure_bottleneck(
        simulate_scene, resolver, limit
    )
    assert reported_limit == limit
    if not os.environ.get("TRILIFE_EACH_RESOURCE"):
        other_resources = {"all": set().union(*other_resources.values())}
    speedups = {
        name: measure_speedup(sorted(settings_to_double))
        for name, settings_to_double in other_resources.items()
    }
    best = max(speedups, key=speedups.get)
    print(f"{limit}: {bottleneck_speedup:.2f}x; best other ({best}): {speedups[best]:.2f}x")
    assert bottleneck_speedup > max(speedups[best], 1.2)


def test_bottleneck_is_reported_per_draw(simulate_scene):
    two_draw_scene = copy.deepcopy(SCENES["special_function_units"][0])
    geometry = SCENES["viewport_transform"][0]
    two_draw_scene["meshes"]["grid"], two_draw_scene["programs"]["grid"] = (
        geometry["meshes"]["m"],
        geometry["programs"]["p"],
    )
    two_draw_scene["commands"].append({"draw": {"program": "grid", "mesh": "grid", "instances": 800}})
    for frame in simulate_scene(two_draw_scene, [], "--frames=2")["frames"]:
        first, second = frame["draws"]
        assert (first["draw"], first["limit"], first["stall"]) == (1, "special_function_units", "pipe_busy")
        assert (second["draw"], second["limit"], second["block"]) == (2, "viewport_transform", "viewport")
        assert second["busy"] > 80 and second["busy"] + second["starved"] + second["blocked"] in (
            99,
            100,
            101,
        )
        assert (first["samples_passed"], second["indices"]) == (128 * 128, 800 * 96)
        assert 0.8 * frame["cycles"] < first["cycles"] + second["cycles"] < frame["cycles"]
        assert sum(usage["share"] for usage in frame["resources"].values()) == pytest.approx(100, abs=3)


def test_load_equals_work_divided_by_peak_rate(simulate_scene):
    (frame,) = simulate_scene(SCENES["viewport_transform"][0])["frames"]
    peak = 4 / 3 * frame["cycles"]
    assert frame["resources"]["viewport_transform"]["load"] == round(100 * frame["triangles"] / peak)


def test_slow_host_is_frame_bottleneck_even_if_gpu_is_mostly_busy(simulate_scene):
    description, _ = SCENES["special_function_units"]
    gpu_microseconds = simulate_scene(description, [], "--frames=2")["frames"][1]["microseconds"]
    slow_host_settings = ["driver.queued_beforehand=false", f"driver.submit_time={1300 * gpu_microseconds}"]
    frame = simulate_scene(description, slow_host_settings, "--frames=4")["frames"][3]
    assert (frame["limit"], frame["verdict"]["share"]) == ("driver", 100)
    assert frame["draws"][0]["limit"] == "special_function_units"
    faster = simulate_scene(description, [*slow_host_settings, "sm.sfu.lanes=64"], "--frames=4")["frames"][3]
    assert faster["cycles"] == pytest.approx(frame["cycles"], rel=0.01)


def test_timeline_and_frame_bottleneck_break_ties_identically(trilife, tmp_path):
    trilife("run", DATA_DIRECTORY / "configs/microbenchmarks/blend.yaml")
    (frame,) = json.loads((tmp_path / "out/stats.json").read_text())["frames"]
    limits = frame["timeline"]["limit"]
    assert frame["verdict"]["tied_with"]
    assert 100 * limits.count(frame["limit"]) / len(limits) == pytest.approx(frame["verdict"]["share"], abs=5)


def test_summary_prints_bottleneck(trilife, simulate_scene):
    simulate_scene(SCENES["special_function_units"][0])
    summary = trilife("run", "scene.yaml", *(f"--set={setting}" for setting in CHIP_SETTINGS)).stdout
    assert "Limited by special_function_units" in summary and "--set sm.sfu.lanes=64" in summary


def test_summary_of_dispatches_omits_graphics_counts(trilife, simulate_scene):
    description = copy.deepcopy(SCENES["fp64_units"][0])
    description["commands"].append(copy.deepcopy(description["commands"][0]))
    (frame,) = simulate_scene(description)["frames"]
    assert frame["compute_invocations"] == 2 * 128 * 128
    summary = trilife("run", "scene.yaml").stdout
    assert "Slowest of 2 dispatches" in summary and "32,768" in summary and "triangles" not in summary


def test_atomic_rates_that_tie_are_suggested_together(simulate_scene):
    description, _ = SCENES["l2_atomic_conflicts"]
    settings = ["memory.l2.atomic_rate=1", "memory.l2.same_address_atomic_rate=1"]
    (frame,) = simulate_scene(description, settings)["frames"]
    (faster_frame,) = simulate_scene(description, frame["verdict"]["relief"])["frames"]
    assert {frame["limit"], *frame["verdict"]["tied_with"]} == {"l2_atomics", "l2_atomic_conflicts"}
    assert frame["cycles"] > 1.3 * faster_frame["cycles"]


def test_energy_of_copies_and_shared_memory_is_counts_times_costs(simulate_scene):
    (frame,) = simulate_scene(SCENES["copy_bandwidth"][0], ["energy.l1_byte=2"])["frames"]
    # Each of the 4 copies reads and writes 64 KiB.
    assert frame["estimated_energy_by_unit_uj"]["copy_engine"] == pytest.approx(2e-6 * 4 * 2 * 65536)
    (frame,) = simulate_scene(SCENES["shared_memory_banks"][0], ["energy.shared_memory_pass=3"])["frames"]
    # Each of the 128 warps has one store with 8-way conflicts, and 16 loads with 32-way conflicts.
    assert frame["estimated_energy_by_unit_uj"]["shared_memory"] == pytest.approx(3e-6 * 128 * (8 + 16 * 32))


def test_energy_is_counts_times_costs(simulate_scene):
    (frame,) = simulate_scene(
        SCENES["dram_bandwidth"][0], ["energy.dram_byte=7", "energy.dram_activate=0"], "--frames=1"
    )["frames"]
    energy_by_unit = frame["estimated_energy_by_unit_uj"]
    assert energy_by_unit["dram"] == pytest.approx(
        7e-6 * (frame["dram_read_bytes"] + frame["dram_write_bytes"])
    )
    assert frame["estimated_energy_uj"] == pytest.approx(sum(energy_by_unit.values()))


def test_every_energy_cost_affects_estimate(simulate_scene, tmp_path):
    pixel = "f16vec2 h = f16vec2(p.xy); color = texture(t, vec2(h * h)) + sin(p) + float(int(p.x) & 3) + v;"
    vertex = PASSTHROUGH_VERTEX + "v = position.xyxy;"
    description = make_scene(
        pixel,
        vertex,
        varyings="vec4 v;",
        size=8,
        depth={"test": "less"},
        blend=ALPHA_BLEND,
        texture=make_noise_texture(128),
        fp16=True,
    )
    kernel = make_compute_scene(
        "uint x = a[i]; for (uint j = n; j > 0u; j >>= 1) x ^= x * j; s[i] = x; barrier(); "
        "atomicAdd(b[gl_WorkGroupID.x * 3u + 1u], i * s[i] + uint(double(s[i ^ 1u]) * 0.3));",
        1,
        header="shared uint s[128]; uniform uint n;",
    )
    kernel["commands"][0]["dispatch"]["uniforms"] = {"n": 9}
    description["buffers"] = kernel["buffers"]
    description["programs"] |= kernel["programs"]
    description["commands"] += kernel["commands"]
    small_cache_settings = ["memory.l2.size=4KiB", "compiler.uniform_registers=16"]
    baseline = simulate_scene(description, small_cache_settings, "--frames=1")["frames"][0]
    costs = yaml.safe_load((tmp_path / "out/config.yaml").read_text())["energy"]
    del costs["leakage_share"]
    doubled_costs = [f"energy.{name}={2 * value}" for name, value in costs.items()]
    frame = simulate_scene(description, [*small_cache_settings, *doubled_costs], "--frames=1")["frames"][0]
    assert frame["cycles"] == baseline["cycles"]
    for name in costs:
        energy = baseline["estimated_energy_by_cost_uj"][f"energy.{name}"]
        assert energy > 0, name
        assert frame["estimated_energy_by_cost_uj"][f"energy.{name}"] == pytest.approx(2 * energy, abs=2e-6)


def test_fp16_uses_less_arithmetic_and_register_energy(simulate_scene):
    def measure_energy(vector):
        pixel = (
            f"{vector} v = {vector}(p / 64.0);"
            + repeat_statement(24, "v = v * v + v.yxwz;")
            + "color = vec4(v);"
        )
        return simulate_scene(make_scene(pixel, size=16, fp16=True), [], "--frames=1")["frames"][0][
            "estimated_energy_by_unit_uj"
        ]

    half, single = measure_energy("f16vec4"), measure_energy("vec4")
    assert half["arithmetic"] < 0.5 * single["arithmetic"]
    assert half["registers"] < 0.7 * single["registers"]
