"""Selects the candidate changes from the suggestions in stats.json, and simulates them."""

from dataclasses import dataclass, replace

from trilife.resolver import Node, Resolver
from trilife.results import Record, Run
from trilife.sweep.plan import Job, Plan
from trilife.sweep.points import Point
from trilife.sweep.runner import BatchRunner
from trilife.sweep.store import Store

# A change that builds on another is listed only if it is this much faster.
MIN_EXTRA_SPEEDUP = 1.02
# The same for a combination of the first three changes, which would otherwise only displace one of them.
MIN_SYNERGY = 1.1
# The estimated gain, in percent, from which a limit counts as exposed by a change.
MIN_EXPOSED_GAIN = 5
# The kinds of suggestion that limit the work in flight, and so can keep another change from taking effect.
QUEUE_KINDS = ("buffer", "link", "occupancy")
# A change is low-cost if it adds no throughput, and little area relative to its speed-up.
LOW_COST_KINDS = (*QUEUE_KINDS, "cache", "policy", "parameter")
SPEEDUP_PER_AREA = 2
MAX_LOW_COST_COUNT = MAX_COMBINATION_COUNT = 2
# The part of its saving that a cache of half the suggested size must keep to replace it.
MIN_KEPT_SAVING = 0.9


def parse_setting_value(resolver: Resolver, text: str) -> Node:
    return replace(resolver.parse_yaml(text, "--set"), line=0)


@dataclass(frozen=True)
class Change:
    settings: dict[str, str]
    kind: str
    cause: str
    evidence: str
    estimated_gain: int = 0

    @classmethod
    def from_suggestion(cls, suggestion: Record) -> "Change":
        settings = dict(setting.split("=", 1) for setting in suggestion["settings"])
        return cls(
            settings, suggestion["kind"], suggestion["cause"], suggestion["evidence"], suggestion["gain"] or 0
        )

    def format_settings(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.settings.items())

    def combine(self, others: list["Change"], evidence: str) -> "Change":
        settings = {key: value for change in (self, *others) for key, value in change.settings.items()}
        if all(other.cause == self.cause for other in others):
            return replace(self, settings=settings)
        return Change(settings, "combination", " + ".join(item.cause for item in (self, *others)), evidence)


@dataclass(frozen=True)
class Measurement:
    change: Change
    run: Run
    speedup: float


def list_suggested_changes(run: Run) -> list[Change]:
    return [Change.from_suggestion(suggestion) for suggestion in run.frame["suggestions"]]


class Study:
    """Simulates the only job of `plan` as the baseline. Raises OSError if it fails."""

    def __init__(self, plan: Plan, batch_runner: BatchRunner, store: Store):
        self._plan, self._batch_runner, self._store = plan, batch_runner, store
        (self._baseline_job,) = plan.jobs
        batch_runner.run_batch(plan.jobs)
        if error := batch_runner.failures.get(self._baseline_job.key):
            raise OSError(error)
        self.baseline = Run(store.get_point_directory(self._baseline_job.key))
        # The error message of each change whose simulation failed, by its settings.
        self.failures: dict[str, str] = {}
        self._remaining_run_count = 0

    def measure_changes(self, run_count: int) -> list[Measurement]:
        """Simulates at most `run_count` changes, and returns them with the fastest first.

        The changes that build on the results of others get the runs that the suggestions leave, and at least
        a quarter of all.
        """
        self._remaining_run_count = run_count
        changes = list_suggested_changes(self.baseline)
        # An atypical parameter has no estimate, but may matter more than the smaller estimates.
        changes[run_count // 2 :] = sorted(
            changes[run_count // 2 :], key=lambda item: item.kind != "parameter"
        )
        measurements = self._simulate(changes, run_count - run_count // 4)
        measurements = self._shrink_caches(measurements)
        measurements = self._extend_changes(measurements, self._remaining_run_count - MAX_COMBINATION_COUNT)
        return self._combine_changes(measurements, MAX_COMBINATION_COUNT)

    def _create_job(self, change: Change) -> Job:
        resolver = self._plan.sweep.resolver
        settings = {key: parse_setting_value(resolver, value) for key, value in change.settings.items()}
        return self._plan.create_job(Point({}, self._baseline_job.point.settings | settings))

    def _simulate(self, changes: list[Change], max_count: int) -> list[Measurement]:
        """Simulates the first `max_count` changes that the config and the input accept."""
        jobs = [self._create_job(change) for change in changes]
        self._plan.check_scenes(jobs)
        selected = [pair for pair in zip(changes, jobs, strict=True) if not pair[1].validation_error]
        selected = selected[: max(min(max_count, self._remaining_run_count), 0)]
        self._remaining_run_count -= len(selected)
        self._batch_runner.run_batch([job for _, job in selected])
        measurements = []
        for change, job in selected:
            if error := self._batch_runner.failures.get(job.key):
                self.failures[change.format_settings()] = error
                continue
            run = Run(self._store.get_point_directory(job.key))
            speedup = self.baseline.frame["microseconds"] / run.frame["microseconds"]
            measurements.append(Measurement(change, run, speedup))
        return sort_by_speedup(measurements)

    def _find_exposed_limit(self, measurement: Measurement) -> Change | None:
        """Returns the queue that limits the changed design because of the change, or despite it."""
        baseline_gains = {
            change.cause: change.estimated_gain for change in list_suggested_changes(self.baseline)
        }
        baseline_gains.pop(measurement.change.cause, None)
        return next(
            (
                change
                for change in list_suggested_changes(measurement.run)[:3]
                if change.kind in QUEUE_KINDS
                and change.estimated_gain >= max(MIN_EXPOSED_GAIN, 2 * baseline_gains.get(change.cause, 0))
            ),
            None,
        )

    def _extend_changes(self, measurements: list[Measurement], max_count: int) -> list[Measurement]:
        """Replaces a change by one that also lifts the limit that it exposes, if that is faster."""
        parents = {}
        for parent in measurements:
            if exposed := self._find_exposed_limit(parent):
                evidence = f"{parent.change.evidence}; then {exposed.cause} was {exposed.evidence}"
                change = parent.change.combine([exposed], evidence)
                potential = parent.speedup * (1 + exposed.estimated_gain / 100)
                parents[change.format_settings()] = (potential, change, parent)
        changes = [change for _, change, _ in sorted(parents.values(), key=lambda entry: -entry[0])]
        for extended in self._simulate(changes, max_count):
            _, _, parent = parents[extended.change.format_settings()]
            is_listed = any(other.run.directory == extended.run.directory for other in measurements)
            if extended.speedup >= MIN_EXTRA_SPEEDUP * parent.speedup and not is_listed:
                measurements = [extended if other is parent else other for other in measurements]
        return sort_by_speedup(measurements)

    def _shrink_caches(self, measurements: list[Measurement]) -> list[Measurement]:
        """Halves the fastest cache candidate if that keeps most of its saving, as its size is an estimate."""
        parent = next((item for item in measurements if item.change.kind == "cache"), None)
        if not parent or parent.speedup < MIN_EXTRA_SPEEDUP:
            return measurements
        ((key, size),) = parent.change.settings.items()
        if int(size) <= 2 * int(self.baseline.config[key]):
            return measurements
        for smaller in self._simulate([replace(parent.change, settings={key: str(int(size) // 2)})], 1):
            if 1 - 1 / smaller.speedup >= MIN_KEPT_SAVING * (1 - 1 / parent.speedup):
                return sort_by_speedup([smaller if item is parent else item for item in measurements])
        return measurements

    def _compute_net_gain(self, measurement: Measurement) -> float:
        """Returns the relative speed-up, less what the change's area would gain as further units."""
        area_ratio = measurement.run.stats["estimated_area_mm2"] / self.baseline.stats["estimated_area_mm2"]
        return float(measurement.speedup - 1 - SPEEDUP_PER_AREA * (area_ratio - 1))

    def _combine_changes(self, measurements: list[Measurement], max_count: int) -> list[Measurement]:
        """Simulates each leading change with the best low-cost ones, until such a combination is faster.

        Without a low-cost change, the best change is combined with the limit that it reaches.
        """
        low_cost_changes = [
            item.change
            for item in sorted(measurements, key=self._compute_net_gain, reverse=True)
            if item.change.kind in LOW_COST_KINDS and self._compute_net_gain(item) >= MIN_EXTRA_SPEEDUP - 1
        ]
        for parent in measurements[:max_count]:
            additions = select_compatible_changes(parent.change, low_cost_changes, MAX_LOW_COST_COUNT)
            role = "low-cost changes"
            if not additions and parent is measurements[0]:
                additions = select_compatible_changes(parent.change, list_suggested_changes(parent.run), 1)
                role = "the limit that it reaches"
            if not additions:
                continue
            change = parent.change.combine(additions, f"a leading change, with {role}")
            parts = [item for item in measurements if item is parent or item.change in additions]
            is_of_leading_parts = all(part in measurements[:3] for part in parts)
            min_extra_speedup = MIN_SYNERGY if is_of_leading_parts else MIN_EXTRA_SPEEDUP
            for combined in self._simulate([change], 1):
                if combined.speedup >= min_extra_speedup * max(part.speedup for part in parts):
                    return sort_by_speedup([*measurements, combined])
        return measurements


def select_compatible_changes(first: Change, changes: list[Change], max_count: int) -> list[Change]:
    """Returns the first `max_count` of `changes` that set no parameter of `first` or of each other."""
    keys = set(first.settings)
    selected: list[Change] = []
    for change in changes:
        if keys.isdisjoint(change.settings) and len(selected) < max_count:
            keys.update(change.settings)
            selected.append(change)
    return selected


def sort_by_speedup(measurements: list[Measurement]) -> list[Measurement]:
    return sorted(measurements, key=lambda measurement: -measurement.speedup)
