"""Helpers for the sweep tests: a scene that runs in milliseconds, and functions to monitor a sweep."""

import subprocess
import time

import pandas as pd

from trilife.installation import get_program_path

SCENE = """variables: {size: 16, iterations: 1}
target: {width: $size, height: $size, depth: none}
meshes: {quad: {grid: [1, 1]}}
programs:
  plain:
    vertex: "#version 330\\nin vec3 position; void main() { gl_Position = vec4(position, 1); }"
    fragment: tint.frag
commands:
  - draw: {program: plain, mesh: quad, uniforms: {iterations: $iterations}}
"""
# A negative `iterations` makes the loop infinite.
SHADER = """#version 330
uniform int iterations;
out vec4 color;
void main() {
    color = vec4(gl_FragCoord.xy / 16, 0.25, 1);
    for (int i = 0; i != iterations; i = (i + 1) & 0xffff) color.x *= 0.99;
}
"""
CHIP_SETTINGS = {"gpcs": 1, "sms": 1, "rop.count": 1, "memory.partitions": 1}
SWEEP_HEADER = "scenes: tile.yaml\nset: {gpcs: 1, sms: 1, rop.count: 1, memory.partitions: 1}\n"


def write_sweep(directory, text, header=SWEEP_HEADER):
    directory.mkdir(exist_ok=True)
    (directory / "tile.yaml").write_text(SCENE)
    (directory / "tint.frag").write_text(SHADER)
    (directory / "sweep.yaml").write_text(header + text)
    return directory / "sweep.yaml"


def start_sweep(*arguments):
    """Starts `trilife sweep` in its own process group, as a shell would."""
    command = [get_program_path(), "sweep", "--no-plots", *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, process_group=0)


def list_stored_points(output_directory):
    return sorted(output_directory.glob("points/*/point.json"))


def read_results(output_directory):
    return pd.read_csv(output_directory / "results.csv")


def wait_until(condition, process=None):
    deadline = time.monotonic() + 300
    while not condition():
        assert not process or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)
