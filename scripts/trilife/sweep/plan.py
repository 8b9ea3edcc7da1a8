"""Validates every point of a sweep, and converts it to a job with a cache key."""

import copy
import hashlib
import itertools
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from trilife.errors import InputError
from trilife.installation import DATA_DIRECTORY, HELPER_DIRECTORY, find_helper_executables, get_program_path
from trilife.resolver import Node, Value, normalize_name
from trilife.sweep.expression import Scope
from trilife.sweep.measures import ESTIMATE_COLUMNS
from trilife.sweep.points import Point, Settings, get_coordinate_value
from trilife.sweep.progress import show_progress
from trilife.sweep.sweep_file import PointFilter, Sweep
from trilife.sweep.worker import Snapshot, format_failure

MAX_INPUT_BYTES = 2 << 30
WARNING_PREFIX = "trilife: warning: "
RUN_KEYS = ("scene", "config", "frames", "timed_frames", "options")
RESERVED_OPTIONS = ("--out", "--set", "--config", "--frames", "--check", "--help", "-h", "--version", "--")
# Prefixes of the parameters that affect whether the driver accepts a scene. The last four determine the sizes
# of the attribute rings and of local memory.
DRIVER_PARAMETER_PREFIXES = (
    "compiler.",
    "driver.constant_ring_bytes",
    "gpcs",
    "sms",
    "sm.warps",
    "polymorph.ring_bytes",
)
BUILT_IN_SCENE = DATA_DIRECTORY / "configs/scenes/still-life.yaml"


@dataclass
class Job:
    """The simulator invocation for one point. `key` is a hash of its executables, input files and options."""

    point: Point
    scene: str = ""
    scene_options: list[str] = field(default_factory=list)
    # The parameters whose values differ from the default config.
    parameters: dict[str, str] = field(default_factory=dict)
    estimates: dict[str, float] = field(default_factory=dict)
    memory_bytes: int = 0
    key: str = ""
    validation_error: str = ""

    @property
    def options(self) -> list[str]:
        return self.scene_options + [f"--set={key}={value}" for key, value in self.parameters.items()]

    def reject(self, message: str) -> None:
        """Marks the job as invalid, and prefixes `message` with the sweep file line that it refers to."""
        for key, value in self.point.settings.items():
            if message.startswith(option_prefix := f"--set {key}={value.to_yaml()}: "):
                message = f"{value.origin}: {key}: {message.removeprefix(option_prefix)}"
        if message.startswith("--config: "):
            message = self.point.settings["config"].origin + message.removeprefix("--config")
        elif message.startswith("--timed-frames") and "timed_frames" in self.point.settings:
            message = self.point.settings["timed_frames"].origin + message.removeprefix("--timed-frames")
        elif (
            message.startswith(("--", "unrecognised option")) or "one input" in message
        ) and "options" in self.point.settings:
            message = f"{self.point.settings['options'].origin}: {message}"
        self.validation_error = message


class Plan:
    """The validated jobs of a sweep. `overrides` apply to every point, regardless of its coordinates."""

    def __init__(self, sweep: Sweep, overrides: Settings | None = None):
        self.sweep, self.overrides = sweep, overrides or {}
        self.warnings = dict.fromkeys(WARNING_PREFIX + warning for warning in sweep.warnings)
        self._digests: dict[str, str] = {}
        self._scene_checks: dict[tuple[object, ...], tuple[str, list[str], list[str]]] = {}
        self.snapshot = Snapshot(str(get_program_path()), {})
        self._program_digests = [
            self._add_input(self.snapshot.program),
            *map(self._add_helper, find_helper_executables()),
        ]
        self.jobs = [self.create_job(point) for point in show_progress(sweep.points, "checking configs")]
        self.result_filter, self.filter_columns = sweep.result_filter, sweep.filter_columns
        if sweep.config_filter:
            self._filter_jobs(sweep.config_filter)
        self._raise_validation_errors()
        self.check_scenes(self.jobs)
        self._raise_validation_errors()

    def with_jobs(self, jobs: list[Job]) -> "Plan":
        """Returns a plan of `jobs` that shares this plan's snapshot, for points that depend on results."""
        plan = copy.copy(self)
        plan.jobs = jobs
        return plan

    def get_parameter(self, job: Job, key: str) -> Value | None:
        resolver = self.sweep.resolver
        if key in job.estimates:
            return job.estimates[key]
        if key in resolver.defaults and not job.validation_error:
            return resolver.parse_value(job.parameters.get(key, resolver.defaults[key]))
        return get_coordinate_value(key, job.point.settings[key]) if key in job.point.settings else None

    def get_parameter_column(self, jobs: list[Job], key: str) -> list[Value | None] | None:
        """Returns None if no job has the parameter or setting `key`."""
        values = [self.get_parameter(job, key) for job in jobs]
        return None if all(value is None for value in values) else values

    def get_coordinates(self, job: Job) -> dict[str, Value | None]:
        """Returns the value of each axis: the resolved value for a parameter, and the name for a case."""
        coordinates = {}
        for axis in self.sweep.axes:
            value, setting = job.point.coordinates.get(axis), job.point.settings.get(axis)
            is_setting = (
                setting is not None
                and axis not in self.overrides
                and get_coordinate_value(axis, setting) == value
            )
            coordinates[axis] = self.get_parameter(job, axis) if value is None or is_setting else value
        return coordinates

    def make_config_scope(self, jobs: list[Job]) -> Scope:
        """Returns a scope with what is known of `jobs` before they run."""
        coordinates = pd.DataFrame(map(self.get_coordinates, jobs))
        return Scope(coordinates, self.sweep.axes, lambda key: self.get_parameter_column(jobs, key))

    def _filter_jobs(self, point_filter: PointFilter) -> None:
        """Keeps an invalid job if the filter reads a parameter that the job lacks, to report its error."""
        if all(job.validation_error for job in self.jobs):
            return
        scope = self.make_config_scope(self.jobs)
        parameters = point_filter.inputs & {*self.sweep.resolver.defaults, *ESTIMATE_COLUMNS}
        is_undecided = [any(self.get_parameter(job, key) is None for key in parameters) for job in self.jobs]
        selected = point_filter.select_rows(scope) | scope.make_column(is_undecided)
        point_filter.require_rows(selected)
        if point_filter.removes_referenced_rows(scope, selected):
            self.result_filter = point_filter
        else:
            self.filter_columns = point_filter.get_column_values(scope, selected)
            self.jobs = list(itertools.compress(self.jobs, selected))

    def create_job(self, point: Point) -> Job:
        """Resolves the config of `point`. The job has no key until `check_scenes` has seen it."""
        settings = {
            key: value for key, value in point.settings.items() if key not in self.overrides
        } | self.overrides
        job = Job(Point(point.coordinates, settings))
        job.scene = str(self._resolve_scene(settings["scene"]) if "scene" in settings else BUILT_IN_SCENE)
        if "frames" in settings:
            job.scene_options.append(f"--frames={settings['frames'].as_integer(1, 2**31 - 1)}")
        if "timed_frames" in settings:
            job.scene_options.append(f"--timed-frames={settings['timed_frames'].as_text()}")
        for option in settings["options"].as_list() if "options" in settings else []:
            if option.as_text().partition("=")[0] in RESERVED_OPTIONS:
                option.fail(f"the option {option.as_text()} is reserved for the sweep")
            if option.as_text().partition("=")[0] == "--functional":
                option.fail("a sweep needs timed frames; use `timed_frames` to skip frames")
            job.scene_options.append(option.as_text())
        assignments = {
            key: f"{key}={value.to_yaml()}" for key, value in settings.items() if key not in RUN_KEYS
        }
        job.scene_options += [
            f"--set={assignments.pop(key)}" for key in list(assignments) if key.startswith("scene.")
        ]
        configs = (
            [self._resolve_config(name) for name in settings["config"].as_list()]
            if "config" in settings
            else []
        )
        try:
            response = self.sweep.resolver.send_request(configs=configs, settings=list(assignments.values()))
            job.parameters, job.memory_bytes = response["changed"], response["memory_bytes"]
            job.estimates = {key: response[key] for key in ESTIMATE_COLUMNS}
        except InputError as error:
            job.reject(str(error))
        return job

    def _resolve_scene(self, name: Node) -> Path:
        """Resolves `name` as a file path, or else as the name of a shipped scene."""
        path = self.sweep.directory / name.as_text()
        for candidate in (
            path,
            BUILT_IN_SCENE.parent / f"{normalize_name(name.as_text()).replace('_', '-')}.yaml",
        ):
            if os.path.isfile(candidate):
                return candidate.absolute()
        name.fail(f"'{path}' is neither a file nor the name of a shipped scene")

    def _resolve_config(self, name: Node) -> str:
        path = self.sweep.directory / name.as_text()
        return (
            str(path) if os.path.isfile(path) or path.suffix.lower() in (".yaml", ".yml") else name.as_text()
        )

    def check_scenes(self, all_jobs: list[Job]) -> None:
        """Validates the scenes and computes the job keys.

        One check covers all jobs with the same scene, scene options, driver parameters and memory size.
        """
        job_groups: dict[tuple[object, ...], list[Job]] = {}
        for job in all_jobs:
            if not job.validation_error:
                driver_parameters = [
                    item for item in job.parameters.items() if item[0].startswith(DRIVER_PARAMETER_PREFIXES)
                ]
                job_groups.setdefault(
                    (job.scene, *job.scene_options, *driver_parameters, job.memory_bytes), []
                ).append(job)
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            new_jobs = [jobs[0] for group, jobs in job_groups.items() if group not in self._scene_checks]
            checks = pool.map(validate_job, new_jobs)
            for group, jobs in show_progress(job_groups.items(), "checking scenes"):
                if group not in self._scene_checks:
                    self._scene_checks[group] = next(checks)
                validation_error, warnings, input_paths = self._scene_checks[group]
                self.warnings |= dict.fromkeys(warnings)
                digests = (
                    [] if validation_error else [*self._program_digests, *map(self._add_input, input_paths)]
                )
                for job in jobs:
                    if validation_error:
                        job.reject(validation_error)
                    else:
                        job.key = hashlib.sha256(json.dumps([digests, job.options]).encode()).hexdigest()[:24]
        finally:
            pool.shutdown(cancel_futures=True)

    def _add_helper(self, helper: Path) -> str:
        """Adds `helper` to the snapshot, in the prefix of the program, and returns its digest."""
        contents = helper.read_bytes()
        prefix = Path(self.snapshot.program).parent.parent
        self.snapshot.files[str(prefix / HELPER_DIRECTORY / helper.name)] = contents
        return f"{hashlib.sha256(contents).hexdigest()} {helper.name}"

    def _add_input(self, path: str) -> str:
        """Returns the digest of `path` and adds it to the snapshot, so that runs read the hashed bytes."""
        if path not in self._digests:
            files = self.snapshot.files
            if os.path.getsize(path) + sum(map(len, files.values())) > MAX_INPUT_BYTES:
                raise InputError(f"{path}: the input files exceed the limit of {MAX_INPUT_BYTES >> 30} GiB")
            files[path] = Path(path).read_bytes()
            normalized_path = os.path.normpath("root" + path)
            digest = hashlib.sha256(files[path]).hexdigest()
            if (
                not normalized_path.startswith("root/")
                or self._digests.setdefault(normalized_path, digest) != digest
            ):
                raise InputError(
                    f"{path}: '..' after a symbolic link is not supported; use the resolved path"
                )
            self._digests[path] = f"{digest} {Path(path).name}"
        return self._digests[path]

    def _raise_validation_errors(self) -> None:
        invalid_jobs = [job for job in self.jobs if job.validation_error]
        if invalid_jobs and (not self.sweep.skip_impossible or len(invalid_jobs) == len(self.jobs)):
            if not self.sweep.axes:
                raise InputError(invalid_jobs[0].validation_error)
            first_job_by_error = {job.validation_error: job for job in reversed(invalid_jobs)}
            lines = [
                f"{message}\n  at {format_point(job.point)}"
                for message, job in reversed(first_job_by_error.items())
            ]
            summary = f"{len(invalid_jobs)} of {len(self.jobs)} points are invalid, so none was run"
            raise InputError("\n".join([*lines[:5], summary]))


def format_point(point: Point) -> str:
    return ", ".join(f"{axis}={value}" for axis, value in point.coordinates.items())


def validate_job(job: Job) -> tuple[str, list[str], list[str]]:
    """Runs `trilife run --check`. Returns the error message (or ""), the warnings and the input paths."""
    with tempfile.TemporaryDirectory(prefix="trilife-") as temporary_directory:
        input_list_path = Path(temporary_directory, "inputs")
        input_list_path.touch()
        process = subprocess.run(
            [
                get_program_path(),
                "run",
                "--check",
                *job.options,
                "--out",
                Path(temporary_directory, "out"),
                "--",
                job.scene,
            ],
            env=os.environ | {"TRILIFE_INPUT_LIST": str(input_list_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        stderr = os.fsdecode(process.stderr).strip()
        if process.returncode:
            return format_failure(process.returncode, stderr), [], []
        return "", stderr.splitlines(), os.fsdecode(input_list_path.read_bytes()).split("\0")[:-1]
