"""A Gaussian process over the designs of a search, which predicts its cost and its constraints."""

import math
from collections.abc import Sequence

import numpy as np

# The kernel's decay over the whole range of an ordered axis, or between two categories. Each axis gets the
# one that best explains the costs.
DECAY_RATES = (0.03, 0.15, 0.6, 2.0)
NOISE_VARIANCE = 1e-3
# A smaller improvement, in standard deviations of the cost, does not count. Otherwise the search stays among
# designs that differ only in parameters without effect.
MIN_IMPROVEMENT = 0.1


def compute_normal_cdf(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.vectorize(math.erfc, otypes=[float])(-values / math.sqrt(2)) / 2)


class Surrogate:
    """Fits `observations`, which has one row per row of `designs`: a cost, and each constraint's excess.

    `axis_spans` has the largest index of each ordered axis, and 0 for each categorical one.
    """

    def __init__(self, axis_spans: Sequence[int], designs: np.ndarray, observations: np.ndarray):
        self._axis_spans, self._designs = axis_spans, designs
        self._means, self._scales = observations.mean(axis=0), observations.std(axis=0) + 1e-9
        self._targets = (observations - self._means) / self._scales
        self._decay_rates = np.full(len(axis_spans), DECAY_RATES[2])
        distances = self._compute_distances(designs, designs)
        for axis in range(len(axis_spans)):
            likelihoods = []
            for self._decay_rates[axis] in DECAY_RATES:
                likelihoods.append(self._compute_log_likelihood(distances))
            self._decay_rates[axis] = DECAY_RATES[int(np.argmax(likelihoods))]

    def _compute_distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        differences = np.abs(first[:, None, :] - second[None, :, :])
        return np.asarray(np.minimum(differences / np.maximum(self._axis_spans, 1), 1))

    def _compute_covariance(self, distances: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-distances @ self._decay_rates))

    def _compute_noisy_covariance(self, distances: np.ndarray) -> np.ndarray:
        return self._compute_covariance(distances) + NOISE_VARIANCE * np.eye(len(distances))

    def _compute_log_likelihood(self, distances: np.ndarray) -> float:
        covariance, costs = self._compute_noisy_covariance(distances), self._targets[:, 0]
        variance = costs @ np.linalg.solve(covariance, costs) / len(costs) + 1e-12
        return float(-len(costs) * np.log(variance) - np.linalg.slogdet(covariance)[1])

    def score_candidates(self, candidates: np.ndarray, pending_designs: np.ndarray) -> np.ndarray:
        """Returns each candidate's expected improvement, times its probability of meeting the constraints.

        `pending_designs` are being simulated, so the uncertainty near them is already accounted for.
        """
        designs, count = np.vstack([self._designs, pending_designs]), len(self._designs)
        covariance = self._compute_noisy_covariance(self._compute_distances(designs, designs))
        cross_covariance = self._compute_covariance(self._compute_distances(candidates, designs))
        weights = np.linalg.solve(covariance[:count, :count], self._targets)
        means = cross_covariance[:, :count] @ weights * self._scales + self._means
        explained = (cross_covariance @ np.linalg.inv(covariance) * cross_covariance).sum(axis=1)
        variances = np.outer(np.maximum(1 - explained, 0), (self._targets * weights).mean(axis=0))
        deviations = np.sqrt(variances + 1e-12) * self._scales

        scores = compute_normal_cdf(-means[:, 1:] / deviations[:, 1:]).prod(axis=1)
        observations = self._targets * self._scales + self._means
        feasible_costs = observations[(observations[:, 1:] <= 1e-12).all(axis=1), 0]
        if len(feasible_costs):
            margins = (feasible_costs.min() - MIN_IMPROVEMENT * self._scales[0] - means[:, 0]) / deviations[
                :, 0
            ]
            density = np.exp(-(margins**2) / 2) / np.sqrt(2 * np.pi)
            scores *= deviations[:, 0] * np.maximum(margins * compute_normal_cdf(margins) + density, 0)
        return np.asarray(scores)
