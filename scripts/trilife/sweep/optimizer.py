"""Proposes the designs of a search, with Optuna's Parzen estimator and a Gaussian process in turn."""

import math
import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import optuna
from optuna.distributions import CategoricalDistribution, IntDistribution

from trilife.sweep.surrogate import Surrogate

# The index of a value on each axis.
Design = tuple[int, ...]

STARTUP_DESIGN_COUNT = 12
# After the startup, Optuna's sampler makes one proposal in this many.
SAMPLER_PERIOD = 4
MAX_FITTED_DESIGN_COUNT = 200
CANDIDATE_COUNT = 1000
MAX_SCREENED_CANDIDATE_COUNT = 20
MAX_WALK_STEP_COUNT = 300
MAX_SCANNED_DESIGN_COUNT = 5000


@dataclass(frozen=True)
class Axis:
    value_count: int
    is_ordered: bool


def iterate_designs_randomly(axes: Sequence[Axis], generator: random.Random) -> Iterator[Design]:
    """Yields up to MAX_SCANNED_DESIGN_COUNT distinct designs."""
    design_count = math.prod(axis.value_count for axis in axes)
    for number in generator.sample(range(design_count), min(design_count, MAX_SCANNED_DESIGN_COUNT)):
        indices = []
        for axis in axes:
            number, index = divmod(number, axis.value_count)
            indices.append(index)
        yield tuple(indices)


class Optimizer:
    """Minimises `goal_count` costs. The proposals depend only on `seed` and on the recorded results.

    `get_known_violation` returns by how much a design violates the constraints that need no simulation.
    """

    def __init__(
        self, axes: Sequence[Axis], goal_count: int, seed: int, get_known_violation: Callable[[Design], float]
    ):
        self._axes, self._get_known_violation = axes, get_known_violation
        self._generator = random.Random(seed)
        self._random_designs = iterate_designs_randomly(axes, self._generator)
        self._proposed_designs: set[Design] = set()
        self._rejected_designs: set[Design] = set()
        # The designs that were proposed since the last result.
        self._pending_designs: list[Design] = []
        self._distributions = {
            str(index): IntDistribution(0, axis.value_count - 1)
            if axis.is_ordered
            else CategoricalDistribution(range(axis.value_count))
            for index, axis in enumerate(axes)
        }
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            sampler = optuna.samplers.TPESampler(
                seed=seed,
                n_startup_trials=STARTUP_DESIGN_COUNT,
                multivariate=True,
                constraints_func=lambda trial: trial.user_attrs["excesses"],
            )
        self._study = optuna.create_study(sampler=sampler, directions=["minimize"] * goal_count)

    def propose_design(self) -> Design | None:
        """Returns a new design that meets the known constraints, or None if it finds no such design."""
        trials = self._study.get_trials(deepcopy=False, states=[optuna.trial.TrialState.COMPLETE])
        design = None
        if len(trials) >= STARTUP_DESIGN_COUNT and len(self._proposed_designs) % SAMPLER_PERIOD:
            design = self._select_by_surrogate(trials)
        if design is None:
            design = self._walk_to_acceptable_design(self._sample_design())
        if design is None:
            design = next((item for item in self._random_designs if self._is_acceptable(item)), None)
        if design is not None:
            self._proposed_designs.add(design)
            self._pending_designs.append(design)
        return design

    def record_result(self, design: Design, costs: Sequence[float], excesses: Sequence[float]) -> None:
        """`excesses` has a number for each constraint, which is positive if `design` violates it."""
        self._pending_designs.clear()
        self._study.enqueue_trial(dict(zip(self._distributions, design, strict=True)), {"excesses": excesses})
        self._study.tell(self._study.ask(self._distributions), costs)

    def _get_design(self, trial: optuna.trial.BaseTrial) -> Design:
        parameters = trial.params
        return tuple(parameters[name] for name in self._distributions)

    def _sample_design(self) -> Design:
        trial = self._study.ask(self._distributions)
        # The sampler ignores a failed trial. `record_result` adds the design that is really simulated.
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return self._get_design(trial)

    def _scalarize_costs(self, costs: np.ndarray) -> np.ndarray:
        """Combines the columns of `costs` with random weights, so that proposals cover the Pareto front."""
        costs = np.column_stack(
            [
                np.sign(column) * np.log(np.abs(column)) if column.min() * column.max() > 0 else column
                for column in costs.T
            ]
        )
        weights = [self._generator.expovariate(1) for _ in costs.T]
        return np.asarray(
            ((costs - costs.min(axis=0)) / (np.ptp(costs, axis=0) + 1e-12) * weights).max(axis=1)
        )

    def _select_by_surrogate(self, trials: list[optuna.trial.FrozenTrial]) -> Design | None:
        """Returns the most promising of some random designs and some neighbours of the best ones."""
        costs = self._scalarize_costs(np.array([trial.values for trial in trials]))
        excesses = np.array([trial.user_attrs["excesses"] for trial in trials])
        rows = np.lexsort([costs, (excesses > 0).any(axis=1)])[:MAX_FITTED_DESIGN_COUNT]
        designs = [self._get_design(trials[row]) for row in rows]
        candidates: set[Design] = set()
        for _ in range(CANDIDATE_COUNT // 2):
            candidates.add(tuple(self._generator.randrange(axis.value_count) for axis in self._axes))
            neighbour = designs[int(len(designs) * self._generator.random() ** 3)]
            for _ in range(self._generator.randint(1, 3)):
                neighbour = self._select_neighbour(neighbour)
            candidates.add(neighbour)
        if not (new_designs := sorted(candidates - self._proposed_designs - self._rejected_designs)):
            return None
        spans = [(axis.value_count - 1) * axis.is_ordered for axis in self._axes]
        surrogate = Surrogate(spans, np.array(designs), np.column_stack([costs, excesses])[rows])
        scores = surrogate.score_candidates(
            np.array(new_designs), np.reshape(self._pending_designs, (-1, len(spans)))
        )
        best_indices = np.argsort(-scores, kind="stable")[:MAX_SCREENED_CANDIDATE_COUNT]
        return next((new_designs[i] for i in best_indices if self._is_acceptable(new_designs[i])), None)

    def _is_acceptable(self, design: Design) -> bool:
        if design in self._proposed_designs:
            return False
        if self._get_known_violation(design) > 0:
            self._rejected_designs.add(design)
        return design not in self._rejected_designs

    def _walk_to_acceptable_design(self, design: Design) -> Design | None:
        """Takes random steps that do not increase the violation.

        From a design that is too large, the walk ends on the boundary of the constraint, where the optimum
        usually is. From a design that was proposed before, it ends on a neighbour.
        """
        for _ in range(MAX_WALK_STEP_COUNT):
            if self._is_acceptable(design):
                return design
            neighbour = self._select_neighbour(design)
            if self._get_known_violation(neighbour) <= self._get_known_violation(design):
                design = neighbour
        return None

    def _select_neighbour(self, design: Design) -> Design:
        axis_index = self._generator.randrange(len(design))
        axis = self._axes[axis_index]
        if axis.is_ordered:
            index = min(max(design[axis_index] + self._generator.choice((-1, 1)), 0), axis.value_count - 1)
        else:
            index = self._generator.randrange(axis.value_count)
        return (*design[:axis_index], index, *design[axis_index + 1 :])
