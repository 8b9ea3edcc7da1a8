"""Expands a sweep into points: the Cartesian product of its scenes, grid, list and sample."""

import itertools
import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from trilife.resolver import Node, Value, normalize_name
from trilife.sweep.table_formats import TERMINAL_DIGITS, format_cell

MAX_POINT_COUNT = 100_000
RANGE_KEYS = ("from", "to", "step", "factor", "scale")

# Each key is a parameter, `scene.NAME`, or one of `scene`, `config`, `frames`, `timed_frames` and `options`.
Settings = dict[str, Node]


@dataclass(frozen=True)
class Point:
    """A design point, or a partial one such as a single value of one axis."""

    coordinates: dict[str, Value]
    settings: Settings


def check_point_count(point_count: float, source: Node, max_point_count: int = MAX_POINT_COUNT) -> None:
    if point_count > max_point_count:
        source.fail(f"the sweep exceeds the limit of {max_point_count} points")


def flatten_settings(group: Node, is_leaf: Callable[[Node], bool] = lambda _: False) -> Settings:
    """Flattens nested maps to dotted keys: `sm: {warps: 32}` becomes `sm.warps: 32`.

    The value of a `scene.NAME` key, and any map that `is_leaf` accepts, is not flattened.
    """

    def walk_entries(node: Node, prefix: str) -> Iterator[tuple[str, Node, Node]]:
        for name, value in node.get_entries():
            first_component, dot, remainder = (prefix + name.as_text().strip()).partition(".")
            is_scene_variable = normalize_name(first_component) == "scene" and dot
            key = (
                f"scene.{remainder}"
                if is_scene_variable
                else normalize_name(first_component + dot + remainder)
            )
            if "=" in key:
                name.fail(f"'{key}' is not a valid key; use `KEY: VALUE`")
            if value.is_map and not is_scene_variable and not is_leaf(value):
                yield from walk_entries(value, key + ".")
            else:
                yield key, name, value

    settings: Settings = {}
    for key, name, value in walk_entries(group, ""):
        if settings.setdefault(key, value) is not value:
            name.fail(f"duplicate key '{key}'")
    return settings


def get_coordinate_value(key: str, value: Node) -> Value:
    """Returns the value that the table shows for the setting `key`."""
    if key == "scene":
        return Path(value.as_text()).stem
    text = value.to_yaml(quoted=False)
    # A config is a file name, and a scene value such as 007 may be part of one.
    if key == "config" or (key.startswith("scene.") and re.fullmatch(r"0\d+", text)):
        return text
    return value.resolver.parse_value(text, key)


def read_case_names(names: list[Node]) -> list[Value]:
    """Returns the names as strings, or as numbers or Booleans if each one formats back to its source text."""
    texts = [name.as_text() for name in names]
    values = [name.resolver.parse_value(name.as_text()) for name in names]
    is_lossless = [format_cell(value, TERMINAL_DIGITS) for value in values] == texts
    is_uniform = len({(isinstance(value, str), isinstance(value, bool)) for value in values}) == 1
    return values if is_lossless and is_uniform else list(texts)


def read_axis_values(key: str, items: list[Node]) -> list[Point]:
    """Scene values that differ only as text, such as 1.1 and 1.10, keep their spelling."""
    points = [make_point({key: item}) for item in items]
    if key.startswith("scene.") and len({point.coordinates[key] for point in points}) < len(points):
        return [Point({key: item.to_yaml(quoted=False)}, {key: item}) for item in items]
    return points


def make_point(settings: Settings) -> Point:
    return Point({key: get_coordinate_value(key, value) for key, value in settings.items()}, settings)


def is_axis(values: Node) -> bool:
    return any(normalize_name(key.as_text()) in ("from", "to", "cases") for key, _ in values.get_entries())


def read_range(key: str, values: Node) -> tuple[float, float, dict[str, Node]]:
    fields = values.get_fields(*RANGE_KEYS, required=("from", "to"))
    start, end = fields["from"].as_number(key), fields["to"].as_number(key)
    if end < start:
        fields["to"].fail("'to' is less than 'from'")
    return start, end, fields


def expand_range(key: str, values: Node) -> list[Node]:
    start, end, fields = read_range(key, values)
    if "scale" in fields or fields.keys() >= {"step", "factor"}:
        values.fail("a range with steps takes either 'step' or 'factor', and no 'scale'")
    step = fields["step"].as_number(key) if "step" in fields else 1
    factor = fields["factor"].as_number() if "factor" in fields else None
    if step <= 0 or (factor is not None and (factor <= 1 or start <= 0)):
        values.fail("'step' must be above 0; 'factor' must be above 1 and requires 'from' above 0")
    step_count = math.log(end / start, factor) if factor else (end - start) / step
    check_point_count(step_count, values)
    numbers = (
        start * factor**i if factor else start + step * i for i in range(math.floor(step_count + 1e-9) + 1)
    )
    return [values.with_text(f"{number:.14g}") for number in numbers]


def read_axis(key: str, values: Node) -> list[Point]:
    """Reads an axis given as a list, as a range, or as named cases with their own settings."""
    if values.is_map and any(normalize_name(name.as_text()) == "cases" for name, _ in values.get_entries()):
        cases = values.get_fields("cases")["cases"].get_entries()
        names = read_case_names([name for name, _ in cases])
        parts = [
            (source, Point({key: name}, flatten_settings(case)))
            for name, (source, case) in zip(names, cases, strict=True)
        ]
    else:
        items = expand_range(key, values) if values.is_map else values.as_list()
        parts = list(zip(items, read_axis_values(key, items), strict=True))
    if not parts:
        values.fail(f"'{key}' has no values")
    seen: set[Value] = set()
    for source, part in parts:
        if part.coordinates[key] in seen:
            source.fail(f"'{key}' has the value {part.coordinates[key]} twice")
        seen.add(part.coordinates[key])
    return [part for _, part in parts]


def read_scenes(scenes: Node) -> list[Point]:
    if scenes.is_map:
        return [Point({"scene": name.as_text()}, {"scene": file}) for name, file in scenes.get_entries()]
    parts = [make_point({"scene": file}) for file in scenes.as_list()]
    if len({part.coordinates["scene"] for part in parts}) < len(parts):
        scenes.fail(
            "two scenes have the same name; name them, as in `scenes: {old: a/x.yaml, new: b/x.yaml}`"
        )
    return parts


def read_quantile_function(key: str, values: Node) -> Callable[[float], Point]:
    """Returns the axis's quantile function, which maps a number in [0, 1) to a value."""
    keys = {normalize_name(name.as_text()) for name, _ in values.get_entries()} if values.is_map else {"list"}
    if not keys <= {"from", "to", "scale"}:
        parts = read_axis(key, values)
        return lambda quantile: parts[int(quantile * len(parts))]
    start, end, fields = read_range(key, values)
    is_logarithmic = "scale" in fields and fields["scale"].as_choice("linear", "log") == "log"
    if is_logarithmic and start <= 0:
        fields["from"].fail("a logarithmic range must start above 0")
    is_integer = all(
        isinstance(fields[bound].as_number(key), int) and "." not in fields[bound].as_text()
        for bound in ("from", "to")
    )
    upper_bound = end + is_integer

    def get_point(quantile: float) -> Point:
        number = (
            start * (upper_bound / start) ** quantile
            if is_logarithmic
            else start + (upper_bound - start) * quantile
        )
        return make_point({key: values.with_text(str(math.floor(number)) if is_integer else f"{number:.6g}")})

    return get_point


def read_sample(sample: Node) -> list[Point]:
    """Reads a Latin hypercube sample: each axis has one stratum per point, and each stratum is used once."""
    fields = sample.get_fields("seed", required=("points", "of"))
    count = fields["points"].as_integer(1, MAX_POINT_COUNT)
    seed = fields["seed"].as_integer(0, 2**53 - 1) if "seed" in fields else 1
    axes = []
    for key, values in flatten_settings(fields["of"], is_axis).items():
        # `random()` is the only method whose sequence is stable across Python versions.
        next_random = random.Random(f"{seed} {key}").random
        strata = sorted(range(count), key=lambda _: next_random())  # noqa: B023
        get_point = read_quantile_function(key, values)
        axes.append([get_point((stratum + next_random()) / count) for stratum in strata])
    if not axes:
        fields["of"].fail("'of' has no axes to sample")
    return [merge_points(parts) for parts in zip(*axes, strict=True)]


def merge_points(parts: tuple[Point, ...]) -> Point:
    merged = Point({}, {})
    for part in parts:
        for key, value in part.settings.items():
            if key in merged.settings:
                value.fail(f"'{key}' is also varied at {merged.settings[key].origin}")
        for key in part.coordinates.keys() & merged.coordinates.keys():
            source = next(iter((part.settings or merged.settings).values()))
            source.fail(f"two axes are named '{key}'")
        merged.coordinates.update(part.coordinates)
        merged.settings.update(part.settings)
    return merged


@dataclass(frozen=True)
class Space:
    """The points of a sweep: each of `scenes` with one part of each of `factors`, on top of `fixed`."""

    fixed: Settings
    scenes: list[Point]
    factors: list[list[Point]]

    @property
    def axes(self) -> list[str]:
        parts = itertools.chain(self.scenes, *self.factors)
        return list(dict.fromkeys(axis for part in parts for axis in part.coordinates))

    def make_point(self, parts: tuple[Point, ...]) -> Point:
        merged = merge_points(parts)
        return Point(merged.coordinates, self.fixed | merged.settings)

    def list_points(self) -> list[Point]:
        return [self.make_point(parts) for parts in itertools.product(self.scenes, *self.factors)]


def read_space(
    file: Node, fields: dict[str, Node], overrides: dict[str, Node], max_point_count: int
) -> Space:
    """`overrides` replaces keys of `fields`; `set` and `grid` are merged per key."""
    fixed: Settings = {}
    grid: Settings = {}
    for layer in (fields, overrides):
        fixed |= {key: layer[key] for key in ("config", "frames", "timed_frames", "options") if key in layer}
        fixed |= flatten_settings(layer["set"]) if "set" in layer else {}
        grid |= flatten_settings(layer["grid"], is_axis) if "grid" in layer else {}
    fields = fields | overrides

    scenes = read_scenes(fields["scenes"]) if "scenes" in fields else [Point({}, {})]
    factors = []
    if "list" in fields:
        factors.append([make_point(flatten_settings(item)) for item in fields["list"].as_list()])
    if "sample" in fields:
        factors.append(read_sample(fields["sample"]))
    for key, values in grid.items():
        factors.append(read_axis(key, values))
        check_point_count(math.prod(map(len, [scenes, *factors])), values, max_point_count)
    check_point_count(math.prod(map(len, [scenes, *factors])), file, max_point_count)
    if not all([scenes, *factors]) or not (factors or "scenes" in fields):
        file.fail("the sweep has no points: specify a non-empty 'scenes', 'grid', 'list' or 'sample'")
    return Space(fixed, scenes, factors)
