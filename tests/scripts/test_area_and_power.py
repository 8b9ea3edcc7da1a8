"""Tests of the estimates of area and power."""

import json
import re

import pytest
import yaml
from bottleneck_scenes import make_scene

from trilife.errors import InputError
from validation import die_area

# The units of the parameters that are a capacity or a width of the hardware.
SIZE_UNIT = re.compile(
    r".*/cycle|accesses|banks|batches|bits|bytes|chunks|dispatches|draws|entries|GPCs|instructions|lanes|MT/s"
    r"|packets|partitions|registers|requests|schedulers|SMs|tasks|tiles|triangles|units|warps|workgroups"
)
# Parameters with such a unit that select a policy or a layout, or describe memory outside the die.
KEYS_WITHOUT_AREA = re.compile(
    r"(driver|compiler)\..*|.*(granule|interleave_bytes|reference_size|line_bytes|sector_bytes|watchdog)"
    r"|graphics_(gpcs|sms)|host\.packet_overhead|distributor\.task_warps|polymorph\.ring_bytes|sm\.active_warps"
    r"|pre_rop\.warp_tiles|rop\.write_header|memory\.crossbar\.flit_bytes|dram\.(row_bytes|overtake_limit)"
    r"|.*(page_bytes|flit_bytes|_header|merge_bytes)|sm\.(graphics_warps|l1\.unified_size)|memory\.l2\.fill_bytes|dram\.banks_per_refresh"
    r"|polymorph\.(setup|gather)_width|texture\.banks"
)
# These enable the optional units, and give a value to the limits that are off by default.
ENABLING_SETTINGS = [
    "binner.enabled=true",
    "distributor.patch_rate=1",
    "polymorph={domain_point_rate: 0.5, geometry_width: 4, varying_write_rate: 2, plane_bytes: 8192}",
    "sm.texture_queue=4",
    "texture={gradient_rate: 2, miss_rate: 2}",
    "raster.z_cull_update_queue=8",
    "pre_rop={tile_bins: 8, export_width: 16}",
    "rop={read_width: 16, depth_width: 16, late_multisample_rate: 4}",
    "memory={mmu: {enabled: true}, l2: {halves: {enabled: true}}}",
    "memory.crossbar={sm_request_width: 32, sm_response_width: 32}",
    "memory.crossbar={gpc_request_rate: 1, gpc_write_width: 32, gpc_response_width: 32}",
]


def estimate_chip(resolver, *settings, config="gtx980"):
    return resolver.send_request(configs=[config], settings=settings)


@pytest.fixture
def simulate_frame(trilife, tmp_path):
    def run_scene(*settings, options=()):
        scene = make_scene("color = texture(t, p.xy / 64.0) * k;", size=64)
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump(scene))
        trilife(
            "run",
            "scene.yaml",
            "--config=tegra-x1",
            "--set=driver.queued_beforehand=true",
            *(f"--set={item}" for item in settings),
            *options,
        )
        return json.loads((tmp_path / "out/stats.json").read_text())

    return run_scene


def test_every_capacity_and_width_costs_area_and_static_power(resolver, trilife):
    reference = trilife("reference", "parameters", *(f"--set={item}" for item in ENABLING_SETTINGS)).stdout
    rows = re.findall(r"^\| `(\S+)` \| (\S+) \| (.*?) \|", reference, re.M)
    baseline = estimate_chip(resolver, *ENABLING_SETTINGS)
    free_keys, checked_count = [], 0
    for key, value, unit in rows:
        if not SIZE_UNIT.fullmatch(unit) or KEYS_WITHOUT_AREA.fullmatch(key):
            continue
        for factor in (2, 0.5):
            try:
                changed = estimate_chip(resolver, *ENABLING_SETTINGS, f"{key}={float(value) * factor}")
            except InputError:
                continue
            checked_count += 1
            quantities = ("estimated_area_mm2", "estimated_static_power_w")
            if not all((changed[name] - baseline[name]) * (factor - 1) > 0 for name in quantities):
                free_keys.append(key)
            break
    assert free_keys == []
    assert checked_count > 150


def test_unified_sram_costs_area_in_place_of_its_parts(resolver):
    def get_area(*settings):
        return estimate_chip(resolver, "sm.l1.unified_size=128KiB", *settings)["estimated_area_mm2"]

    assert get_area("sm.shared_memory.size=64KiB") == pytest.approx(get_area())
    assert get_area("sm.l1.unified_size=256KiB") > get_area()


def test_every_area_parameter_adds_area(resolver):
    baseline = estimate_chip(resolver)["estimated_area_mm2"]
    for key in filter(lambda key: key.startswith("area."), resolver.defaults):
        assert estimate_chip(resolver, f"{key}=100")["estimated_area_mm2"] > baseline, key


def test_dies_are_within_15_percent(resolver):
    for die in die_area.load_dies():
        assert abs(die_area.compute_area_error(resolver, die)) < 0.15, die["die"]


def test_area_shrinks_with_process_node(resolver):
    nodes = (3, 5, 7, 12, 20, 28, 40, 65, 180)
    areas = [estimate_chip(resolver, f"process.node={node}")["estimated_area_mm2"] for node in nodes]
    assert areas == sorted(set(areas))


@pytest.mark.parametrize(
    ("settings", "expected_voltage"),
    [
        ([], 1),
        (["clock=2000"], 1.5),
        (["memory_clock_ratio=2"], 1.5),
        (["clock=800"], 0.9),
        (["clock=100"], 0.7),
    ],
)
def test_voltage_follows_fastest_clock(resolver, settings, expected_voltage):
    curve = ["process={clock: 1000, voltage: 1, threshold_voltage: 0.5, min_voltage: 0.7}", "clock=1000"]
    assert estimate_chip(resolver, *curve, *settings)["voltage"] == pytest.approx(expected_voltage)


@pytest.mark.parametrize(("leakage_share", "expected_watts"), [(1, 8 * 32), (0, 4 * 32)])
def test_static_power_of_gtx980_follows_voltage(resolver, leakage_share, expected_watts):
    """The 16 SMs have 2 W each, and run at twice the reference voltage."""
    settings = ["process.voltage=2.1", "dram={read_entries: 64, write_entries: 64}"]
    settings.append(f"energy={{sm_power: 2, leakage_share: {leakage_share}, board_power: 0}}")
    settings.append("energy={partition_power: 0, dram_standby: 0}")
    assert estimate_chip(resolver, *settings)["estimated_static_power_w"] == pytest.approx(
        expected_watts, rel=0.01
    )


def test_dram_device_brings_its_own_costs(resolver):
    chip, with_gddr5 = (
        resolver.send_request(configs=["tegra-x1", *devices], settings=[]) for devices in ([], ["gddr5-7000"])
    )
    for key in ("estimated_area_by_unit_mm2", "estimated_static_power_by_unit_w"):
        assert with_gddr5[key]["dram"] > 1.5 * chip[key]["dram"]
    assert "energy.dram_byte" in chip["changed"].keys() - with_gddr5["changed"].keys()


def test_threshold_above_supply_voltage_is_rejected(resolver):
    with pytest.raises(InputError, match="threshold voltage must be below"):
        estimate_chip(resolver, "process.threshold_voltage=2")


def test_resolver_functional_run_and_timed_run_agree(resolver, simulate_frame):
    expected = estimate_chip(resolver, "sms=3", config="tegra-x1")
    assert sum(expected["estimated_area_by_unit_mm2"].values()) == pytest.approx(
        expected["estimated_area_mm2"]
    )
    for options in ([], ["--functional"]):
        stats = simulate_frame("sms=3", options=options)
        for key in (
            "estimated_area_mm2",
            "estimated_area_by_unit_mm2",
            "estimated_static_power_w",
            "process_nm",
        ):
            assert stats[key] == expected[key]


def test_breakdowns_add_up_to_energy_and_power(simulate_frame):
    stats = simulate_frame()
    (frame,) = stats["frames"]
    energy, watts = frame["estimated_energy_uj"], frame["estimated_power_w"]
    assert watts == pytest.approx(energy / frame["microseconds"], rel=1e-5)
    assert sum(frame["estimated_power_by_unit_w"].values()) == pytest.approx(watts, rel=1e-5)
    for key in ("estimated_energy_by_unit_uj", "estimated_energy_by_cost_uj"):
        assert sum(frame[key].values()) == pytest.approx(energy, rel=1e-5)
    assert frame["estimated_energy_by_unit_uj"]["static"] == pytest.approx(
        stats["estimated_static_power_w"] * frame["microseconds"], rel=1e-5
    )


def test_event_energy_grows_with_square_of_voltage(simulate_frame):
    nominal, fast = simulate_frame(), simulate_frame("clock=2000")
    nominal_energy, fast_energy = (
        stats["frames"][0]["estimated_energy_by_unit_uj"] for stats in (nominal, fast)
    )
    expected_ratio = (fast["voltage"] / nominal["voltage"]) ** 2
    assert expected_ratio > 2
    assert fast_energy["arithmetic"] / nominal_energy["arithmetic"] == pytest.approx(expected_ratio, rel=1e-3)


def test_larger_cache_costs_latency_and_energy_per_access(simulate_frame):
    small, large = (simulate_frame(f"memory.l2.size={size}")["frames"][0] for size in ("2MiB", "64MiB"))
    assert large["cycles"] > small["cycles"]
    assert large["estimated_energy_by_unit_uj"]["l2"] > 4 * small["estimated_energy_by_unit_uj"]["l2"]
    assert large["estimated_energy_by_unit_uj"]["static"] > 4 * small["estimated_energy_by_unit_uj"]["static"]
