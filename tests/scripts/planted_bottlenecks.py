"""Plants a bottleneck at random in a small chip, by degrading one parameter."""

import random
import subprocess

import yaml
from bottleneck_scenes import make_noise_texture, make_scene, repeat_statement

from trilife.installation import get_program_path
from trilife.results import Run

CHIPS = (
    ["--config=tegra-x1", "--set=driver.queued_beforehand=true"],
    ["--set=gpcs=1", "--set=rop.count=2", "--set=memory.partitions=2", "--set=driver.queued_beforehand=true"],
)
SCENE = make_scene(
    "color = texture(t, uv) + texture(t, uv.yx * 1.5);"
    + repeat_statement(4, "color = color * color.yzwx + k.x;")
    + "color = exp2(-color);",
    "uv = position * 0.5 + 0.5; gl_Position = vec4(position, 0, 1);",
    varyings="vec2 uv;",
    mesh={"grid": [16, 16]},
    texture=make_noise_texture(128),
    depth={"test": "less_equal"},
    size=96,
    draws=2,
)
POLICIES = (
    "dram.page_policy=closed",
    "dram.scheduler=fcfs",
    "memory.l2.enabled=false",
    "memory.l2.write_policy=write_through",
    "texture.cache.enabled=false",
)
MIN_SLOWDOWN = 1.15


def simulate(directory, options):
    """Returns the run, or None if the config is invalid."""
    command = [get_program_path(), "run", "scene.yaml", *options]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode in (0, 2), process.stderr
    return None if process.returncode else Run(directory / "out")


def draw_degraded_setting(generator, baseline):
    """Selects a kind of parameter first, because links outnumber all others."""
    keys_by_kind = {
        "cache": [key for key in baseline.config if key.endswith(("cache.size", "l2.size"))],
        "occupancy": ["sm.warps"],
    }
    for limit in baseline.limits.values():
        if limit["block"]:
            keys_by_kind.setdefault(limit["kind"], []).extend(item.split("=")[0] for item in limit["relief"])
    kind = generator.choice([*keys_by_kind, "link", "link", "buffer", "stage", "policy"])
    if kind == "policy":
        return generator.choice(POLICIES)
    key = generator.choice(keys_by_kind[kind])
    value = float(baseline.config[key]) / generator.choice((4, 8) if kind == "occupancy" else (8, 16, 32))
    return f"{key}={value if kind == 'stage' else max(int(value), 1)}"


def plant_bottleneck(directory, seed):
    """Returns the options of a degraded chip, the degraded setting, and the slowdown that it causes."""
    (directory / "scene.yaml").write_text(yaml.safe_dump(SCENE))
    generator = random.Random(seed)
    chip = generator.choice(CHIPS)
    baseline = simulate(directory, chip)
    while True:
        setting = draw_degraded_setting(generator, baseline)
        options = [*chip, f"--set={setting}"]
        if run := simulate(directory, options):
            slowdown = run.frame["microseconds"] / baseline.frame["microseconds"]
            if slowdown >= MIN_SLOWDOWN:
                return options, setting, slowdown
