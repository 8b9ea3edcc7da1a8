"""Compare searches of 100 runs with the enumeration of 2,880 designs, within an area and a power limit.

The searches reuse the enumeration's stored runs. Exits with status 1 if the best design of a search is more
than 3% slower than that of the enumeration.
"""

import argparse
import math
from pathlib import Path

from trilife import sweep

RUN_COUNT = 100
MAX_SLOWDOWN = 0.03
AREA_LIMIT, POWER_LIMIT = "estimated_area_mm2 <= 50", "estimated_power_w <= 8"
SCENE = """target: {width: 128, height: 128}
meshes: {sheet: {grid: [12, 12]}}
textures: {noise: {noise: {seed: 1, cells: 64}, width: 128, height: 128}}
programs:
  lit:
    vertex: |
      #version 330
      in vec3 position; in vec2 uv; out vec2 coordinates;
      void main() { coordinates = uv; gl_Position = vec4(position, 1); }
    fragment: |
      #version 330
      uniform sampler2D map; in vec2 coordinates; out vec4 color;
      void main() {
          color = texture(map, coordinates) + texture(map, coordinates.yx * 1.5);
          for (int i = 0; i < 10; ++i) color = color * color.yzwx * 0.5 + 0.25;
      }
commands:
  - clear: {color: [0, 0, 0, 1], depth: 1}
  - draw: {program: lit, mesh: sheet, textures: {map: noise}, depth: {test: less}}
"""
GRID = {
    "sms": [1, 2, 3, 4, 5, 6],
    "memory.partitions": [1, 2, 3, 4],
    "memory.l2.size": ["16 KiB", "32 KiB", "64 KiB", "128 KiB", "256 KiB"],
    "taps": {
        "cases": {rate: {"texture.filter_rate": rate, "texture.address_rate": rate} for rate in (2, 4, 8, 16)}
    },
    "sm.warps": [16, 32, 64],
    "dram.page_policy": ["open", "closed"],
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="number of searches (default: 5)")
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="number of parallel runs (default: one per core)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("out/search"),
        metavar="DIR",
        help="keeps the runs (default: out/search)",
    )
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "scene.yaml").write_text(SCENE)
    space = {
        "scenes": options.out / "scene.yaml",
        "config": "tegra-x1",
        "set": {"driver.queued_beforehand": True},
        "grid": GRID,
    }
    # A design that exceeds the area limit cannot be the best, so the enumeration does not simulate it.
    designs = sweep.run(space | {"where": AREA_LIMIT}, options.out, jobs=options.jobs)
    times = designs.query(POWER_LIMIT)["microseconds"]
    near_best_count = (times <= (1 + MAX_SLOWDOWN) * times.min()).sum()
    random_success = 1 - math.comb(len(designs) - near_best_count, RUN_COUNT) / math.comb(
        len(designs), RUN_COUNT
    )
    print(f"{len(designs)} designs meet the area limit, and {len(times)} also meet the power limit.")
    print(f"The best takes {times.min():.2f} us, and {near_best_count} are within {MAX_SLOWDOWN:.0%} of it.")
    print(
        f"{RUN_COUNT} random designs within the area limit include one with a chance of {random_success:.0%}."
    )

    slowdowns = []
    for seed in range(1, options.seeds + 1):
        search = {"runs": RUN_COUNT, "seed": seed, "constraints": [AREA_LIMIT, POWER_LIMIT]}
        rows = sweep.run(space | {"search": search}, options.out, jobs=options.jobs)
        best = rows[rows["best"]].iloc[0]
        slowdowns.append(best["microseconds"] / times.min() - 1)
        print(f"Seed {seed}: {slowdowns[-1]:.1%} slower than the best, at run {best['design']}")
    return 0 if max(slowdowns) <= MAX_SLOWDOWN else 1
