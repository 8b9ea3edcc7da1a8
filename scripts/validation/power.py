"""Compare the area and power estimates with real chips, and update docs/power.md.

Exits with status 1 if the mean error of the H100's held-out kernels exceeds 15%.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from common.markdown import DOCS_DIRECTORY, format_table, replace_block
from trilife.installation import DATA_DIRECTORY, get_program_path
from trilife.resolver import Resolver
from trilife.results import Record
from validation import die_area
from validation.power_kernels import KERNELS, make_kernel_scene
from validation.probe_builder import (
    ALPHA_BLEND,
    DEPTH_LESS,
    Spec,
    make_fma_statements,
    make_program,
    make_scene,
    make_texture,
)

REFERENCE_DIRECTORY = DATA_DIRECTORY / "configs/validation"
MAX_MEAN_ERROR = 0.15
# These measured kernels take at most a minute each to simulate.
HELD_OUT_KERNELS = (
    "collatz", "copy-l2", "fma", "gather-l1", "histogram-shared", "integer-hash", "n-body",
    "pointer-chase", "reduce", "scan", "small-workgroups", "texture-blur", "write-dram",
)  # fmt: skip
# The rated power of the Tegra X1 is that of the Jetson TX1 module, which includes the CPU.
RATED_WATTS = {"gtx480": 250, "gtx680": 195, "gtx980": 165, "tegra-x1": 15}

# The keys of a group keep their ratio in the fit, because their events always occur together.
FITTED_KEY_GROUPS = (
    ("issue",),
    ("fp32", "fp16", "fp64"),
    ("integer", "uniform"),
    ("multiply",),
    ("sfu", "conversion"),
    ("register_byte",),
    ("shared_memory_pass",),
    ("l1_byte",),
    ("cache_access",),
    ("texture_tap", "texture_sector"),
    ("crossbar_byte", "l2_byte", "atomic"),
    ("dram_byte",),
)
PRIOR_WEIGHT = 0.1  # The relative error in power that a factor of e between two costs is worth.


class Comparison(NamedTuple):
    kernel: str
    measured_watts: float
    watts_by_cost: dict[str, float]

    @property
    def estimated_watts(self) -> float:
        return sum(self.watts_by_cost.values())

    @property
    def error(self) -> float:
        return self.estimated_watts / self.measured_watts - 1


def simulate_scene(scene: Path | Spec, preset: str) -> Record:
    """Returns the statistics of a frame with warm caches. The uploads are not timed, which is faster."""
    with tempfile.TemporaryDirectory() as directory:
        path = scene if isinstance(scene, Path) else Path(directory, "scene.yaml")
        if not isinstance(scene, Path):
            path.write_text(yaml.safe_dump(scene))
        command = [
            str(get_program_path()),
            "run",
            str(path),
            "--config",
            preset,
            "--frames=3",
            "--timed-frames=3",
        ]
        command += ["--set", "driver.queued_beforehand=true", "--out", f"{directory}/out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        frame: Record = json.loads(Path(directory, "out/stats.json").read_text())["frames"][-1]
        return frame


def load_measurements() -> dict[str, dict[str, str]]:
    rows = csv.DictReader((REFERENCE_DIRECTORY / "h100-power.csv").read_text().splitlines())
    return {row["scene"]: row for row in rows}


def compare_calibration_kernel(name: str, measurement: dict[str, str]) -> Comparison:
    """Simulates a fraction of the workgroups, and spreads the energy of all over the measured time."""
    kernel = KERNELS[name]
    simulated_count = max(kernel.workgroup_count // kernel.simulation_divisor, 1)
    frame = simulate_scene(make_kernel_scene(kernel._replace(workgroup_count=simulated_count)), "h100")
    measured_microseconds = int(measurement["cycles"]) / int(measurement["sm_mhz"])
    event_microseconds = measured_microseconds * simulated_count / kernel.workgroup_count
    watts_by_cost = {
        key: energy / (frame["microseconds"] if is_static_cost(key) else event_microseconds)
        for key, energy in frame["estimated_energy_by_cost_uj"].items()
    }
    return Comparison(name, float(measurement["watts"]), watts_by_cost)


def is_static_cost(key: str) -> bool:
    """Returns true if the energy of the parameter `key` follows time, and not the amount of work."""
    return key.endswith(("_power", "dram_standby", "dram_active", "dram_refresh"))


def compare_held_out_kernel(name: str, measurement: dict[str, str]) -> Comparison:
    frame = simulate_scene(REFERENCE_DIRECTORY / f"kernels/{name}.yaml", "h100")
    energies = frame["estimated_energy_by_cost_uj"]
    watts_by_cost = {key: energy / frame["microseconds"] for key, energy in energies.items()}
    return Comparison(name, float(measurement["watts"]), watts_by_cost)


def compare_calibration_kernels() -> list[Comparison]:
    measurements = load_measurements()
    return [compare_calibration_kernel(name, measurements[name]) for name in KERNELS]


def compare_held_out_kernels() -> list[Comparison]:
    measurements = load_measurements()
    return [compare_held_out_kernel(name, measurements[name]) for name in HELD_OUT_KERNELS]


def fit_positive_factors(matrix: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Solves `matrix @ factors = targets` by least squares, with a penalty on the variance of log(factors).

    The penalty decides between costs that the kernels do not separate. The method is damped Gauss-Newton.
    """
    count = matrix.shape[1]
    penalty = PRIOR_WEIGHT * (np.identity(count) - 1 / count)
    logarithms = np.zeros(count)
    for _ in range(200):
        factors = np.exp(logarithms)
        residuals = np.concatenate([matrix @ factors - targets, penalty @ logarithms])
        logarithms -= 0.2 * np.linalg.lstsq(np.vstack([matrix * factors, penalty]), residuals, rcond=None)[0]
    return np.exp(logarithms)


def fit_energies(resolver: Resolver, comparisons: list[Comparison]) -> dict[str, float]:
    """Returns the H100's energies, which minimize the relative errors of `comparisons`.

    They must come from the present preset.
    """
    values = resolver.defaults | resolver.send_request(configs=["h100"], settings=[])["changed"]
    groups = [[f"energy.{name}" for name in group] for group in (*FITTED_KEY_GROUPS, ("sm_power",))]

    def compute_default_watts(comparison: Comparison, key: str) -> float:
        return comparison.watts_by_cost[key] / float(values[key]) * float(resolver.defaults[key])

    shares, remainders = [], []
    for item in comparisons:
        shares.append(
            [sum(compute_default_watts(item, key) for key in group) / item.measured_watts for group in groups]
        )
        fitted_watts = sum(item.watts_by_cost[key] for group in groups for key in group)
        remainders.append(1 - (item.estimated_watts - fitted_watts) / item.measured_watts)
    factors = fit_positive_factors(np.array(shares), np.array(remainders))
    return {
        key: factor * float(resolver.defaults[key])
        for group, factor in zip(groups, factors, strict=True)
        for key in group
    }


def compute_mean_error(comparisons: list[Comparison]) -> float:
    return statistics.fmean(abs(comparison.error) for comparison in comparisons)


def format_power_table(comparisons: list[Comparison]) -> str:
    rows = [
        [
            f"`{item.kernel}`",
            f"{item.measured_watts:.0f}",
            f"{item.estimated_watts:.0f}",
            f"{item.error:+.1%}",
        ]
        for item in comparisons
    ]
    close_count = sum(abs(item.error) <= MAX_MEAN_ERROR for item in comparisons)
    return (
        format_table(["Kernel", "Measured, W", "Estimated, W", "Error"], rows)
        + f"\n\nThe mean error is {compute_mean_error(comparisons):.1%}, and {close_count} of {len(rows)}"
        + f" kernels are within {MAX_MEAN_ERROR:.0%}."
    )


def format_rated_power_table() -> str:
    shader = f"vec4 v = texture(map, st) + texture(map, st.yx); {make_fma_statements(48)} color = v;"
    scene = make_scene(
        make_program(shader),
        (640, 384),
        texture=make_texture("bricks1024"),
        depth=DEPTH_LESS,
        blend=ALPHA_BLEND,
    )
    rows = []
    for preset, rated_watts in RATED_WATTS.items():
        watts = simulate_scene(scene, preset)["estimated_power_w"]
        rows.append([f"`{preset}`", str(rated_watts), f"{watts:.3g}", f"{watts / rated_watts:.0%}"])
    return format_table(["Preset", "Rated, W", "Estimated, W", "Share of the rating"], rows)


def main() -> int:
    parts = ("area", "rated", "calibration", "held-out")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=parts, action="append", help="update only this table")
    parser.add_argument("--fit", action="store_true", help="also print the parameters that fit best")
    args = parser.parse_args()
    exit_status = 0
    with Resolver() as resolver:
        for part in args.part or parts:
            fitted_values = {}
            if part == "area":
                table, fitted_values = die_area.format_area_table(resolver), die_area.fit_areas(resolver)
            elif part == "rated":
                table = format_rated_power_table()
            elif part == "calibration":
                comparisons = compare_calibration_kernels()
                table, fitted_values = format_power_table(comparisons), fit_energies(resolver, comparisons)
            else:
                comparisons = compare_held_out_kernels()
                table, exit_status = (
                    format_power_table(comparisons),
                    int(compute_mean_error(comparisons) > MAX_MEAN_ERROR),
                )
            replace_block(DOCS_DIRECTORY / "power.md", part, table)
            print(table, end="\n\n")
            for key, value in fitted_values.items() if args.fit else ():
                print(f"{key}: {value:.3g}")
    return exit_status
