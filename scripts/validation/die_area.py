"""Compares the area estimates with the published sizes of the dies in configs/validation/dies."""

import csv

import numpy as np

from common.markdown import format_table
from trilife.installation import DATA_DIRECTORY
from trilife.resolver import Resolver
from trilife.results import Record

DIE_DIRECTORY = DATA_DIRECTORY / "configs/validation/dies"
FITTED_KEYS = ("area.fp32_lane", "area.other")


def load_dies() -> list[dict[str, str]]:
    return list(csv.DictReader((DIE_DIRECTORY / "areas.csv").read_text().splitlines()))


def resolve_die(resolver: Resolver, die: dict[str, str], *settings: str) -> Record:
    return resolver.send_request(configs=[str(DIE_DIRECTORY / f"{die['die']}.yaml")], settings=settings)


def compute_area_error(resolver: Resolver, die: dict[str, str], *settings: str) -> float:
    return float(resolve_die(resolver, die, *settings)["estimated_area_mm2"]) / float(die["mm2"]) - 1


def fit_areas(resolver: Resolver) -> dict[str, float]:
    """Returns the values of `FITTED_KEYS` that minimize the squared relative errors of the fitted dies."""
    dies = [die for die in load_dies() if die["role"] == "fitted"]

    def compute_errors(selected_key: str = "") -> np.ndarray:
        settings = [f"{key}={int(key == selected_key)}" for key in FITTED_KEYS]
        return np.array([compute_area_error(resolver, die, *settings) for die in dies])

    # The area is linear in each parameter.
    offsets = compute_errors()
    slopes = np.column_stack([compute_errors(key) - offsets for key in FITTED_KEYS])
    return dict(zip(FITTED_KEYS, np.linalg.lstsq(slopes, -offsets, rcond=None)[0], strict=True))


def format_area_table(resolver: Resolver) -> str:
    rows = []
    for die in load_dies():
        estimates = resolve_die(resolver, die)
        rows.append(
            [
                die["die"].upper(),
                f"{estimates['process_nm']:.0f} nm",
                die["role"],
                die["mm2"],
                f"{estimates['estimated_area_mm2']:.0f}",
                f"{compute_area_error(resolver, die):+.1%}",
            ]
        )
    return format_table(["Die", "Process", "Role", "Published, mm²", "Estimated, mm²", "Error"], rows)
