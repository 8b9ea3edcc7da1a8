"""Fixtures that render scenes on the simulator and compare them with Mesa's llvmpipe."""

import itertools
import json
import os
import subprocess
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from common.gl_context import create_context
from common.gl_scene import Scene
from common.scene_builder import write_scene

COMMON_SETTINGS = ["memory.check_stale_reads=true", "driver.queued_beforehand=true"]
CELL_SIZE = 24
COLUMN_COUNT = 8
BACKGROUND = {"clear": {"color": [0.2, 0.4, 0.6, 0.8], "depth": 1, "stencil": 0}}


def image_to_array(image):
    """Returns the pixels of `image`, indexed by row (bottom first) and column."""
    return np.asarray(image)[::-1].astype(int)


@dataclass(repr=False)
class RenderResult:
    pixels: np.ndarray
    frame: dict
    queries: dict

    def get_elapsed_cycles(self, name):
        """Returns the cycles between the timestamps `start NAME` and `end NAME`."""
        picoseconds = self.queries[f"end {name}"] - self.queries[f"start {name}"]
        return picoseconds / 1e6 / self.frame["microseconds"] * self.frame["cycles"]

    def sum_counter(self, counter):
        return sum(self.get_counter_values(counter))

    def get_counter_values(self, counter):
        """Returns the value of `counter` in each unit that has it."""

        def find_values(name, node):
            if isinstance(node, dict):
                return [value for key, child in node.items() for value in find_values(f"{name}.{key}", child)]
            return [node] if name.endswith("." + counter) else []

        matches = find_values("", self.frame)
        assert matches, f"no counter is named {counter}"
        return matches


@pytest.fixture
def render_commands(tmp_path):
    """Returns a function that renders a clear and `commands` on the full GPU, with stale-read checking."""

    def render(commands, size=(CELL_SIZE, CELL_SIZE), samples=1, images=None, settings=()):
        target = {"width": size[0], "height": size[1], "samples": samples}
        scene = write_scene(tmp_path / "scene.yaml", target, [BACKGROUND, *commands], images)
        options = [f"--set={setting}" for setting in (*COMMON_SETTINGS, *settings)]
        command = [os.environ["TRILIFE_PROGRAM"], "run", scene, "--frames=1", "--out", tmp_path, *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        stats = json.loads((tmp_path / "stats.json").read_text())
        return RenderResult(
            image_to_array(Image.open(tmp_path / "frame.png")), stats["frames"][-1], stats["queries"]
        )

    return render


class CaseAtlas:
    """A scene whose render target is a grid of small cells, with one test case per cell."""

    def __init__(self, render_commands, directory):
        self.render_commands, self.directory = render_commands, directory
        self.commands, self.images, self.cell_origins = [], {}, {}

    def add_cell(self, name, *commands):
        """Adds a test case. On the main target, its viewports and scissors are relative to its cell."""
        assert name not in self.cell_origins
        row, column = divmod(len(self.cell_origins), COLUMN_COUNT)
        x, y = self.cell_origins[name] = column * CELL_SIZE, row * CELL_SIZE
        is_main_target = True
        for command in commands:
            ((command_name, options),) = command.items()
            is_main_target = options == "target" if command_name == "pass" else is_main_target
            if is_main_target and command_name in ("draw", "clear"):
                for rectangle_key in ("viewport", "scissor") if command_name == "draw" else ("scissor",):
                    left, bottom, width, height = options.get(rectangle_key, [0, 0, CELL_SIZE, CELL_SIZE])
                    options = options | {rectangle_key: [x + left, y + bottom, width, height]}
            self.commands.append({command_name: options})

    def split_into_cells(self, pixels):
        return {
            name: pixels[y : y + CELL_SIZE, x : x + CELL_SIZE] for name, (x, y) in self.cell_origins.items()
        }

    def render(self, samples=1):
        size = COLUMN_COUNT * CELL_SIZE, -(-len(self.cell_origins) // COLUMN_COUNT) * CELL_SIZE
        self.result = self.render_commands(self.commands, size, samples, self.images)
        return self.split_into_cells(self.result.pixels)

    def assert_matches_mesa(self, tolerance=1, max_outliers=0, samples=1):
        """Compares each cell with Mesa's rendering.

        At most `max_outliers` pixels per cell may differ by more than `tolerance`/255. All cells must also
        differ from each other, so that each case tests something distinct.
        """

        def count_outliers(lhs, rhs):
            return int((abs(lhs - rhs).max(axis=-1) > tolerance).sum())

        actual = self.render(samples)
        self.mesa_scene = Scene(self.directory / "scene.yaml")
        self.mesa_scene.render()
        mesa_image = self.mesa_scene.read_image()
        mesa_image.save(self.directory / "mesa.png")
        expected = self.split_into_cells(image_to_array(mesa_image))
        mismatches = {
            name: f"{count} pixels, by up to {abs(actual[name] - expected[name]).max()}"
            for name in actual
            if (count := count_outliers(actual[name], expected[name])) > max_outliers
        }
        assert not mismatches, f"{mismatches}: compare frame.png and mesa.png in {self.directory}"
        identical_pairs = [
            pair
            for pair in itertools.combinations(expected, 2)
            if count_outliers(*map(expected.get, pair)) <= max_outliers
        ]
        assert not identical_pairs, "these pairs of cases render the same image"


@pytest.fixture(scope="session")
def llvmpipe_context():
    os.environ |= {"GALLIUM_DRIVER": "llvmpipe", "LP_NUM_THREADS": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
    # These flags disable llvmpipe's approximations and its slow optimization passes.
    os.environ["GALLIVM_PERF"] = "no_rho_approx,no_aos_sampling,nopt"
    create_context()


@pytest.fixture
def atlas(render_commands, tmp_path, llvmpipe_context):
    return CaseAtlas(render_commands, tmp_path)
