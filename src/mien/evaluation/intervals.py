"""How far a measured accuracy can be trusted, and whether two of them really differ."""

import numpy as np
from scipy import stats


def accuracy_interval(correct: np.ndarray, people: np.ndarray) -> tuple[float, float]:
    """Wilson's 95% interval. One person's faces are not independent, so they count for less.

    `people` is empty for a face whose person is unknown.
    """
    count, accuracy = float(len(correct)), float(correct.mean())
    cluster = _clusters(people)
    clusters = int(cluster.max()) + 1
    critical = stats.norm.ppf(0.975)
    if clusters < count:
        if clusters == 1:
            return 0.0, 1.0
        variance = (
            np.square(np.bincount(cluster, correct - accuracy)).sum()
            / count**2
            * clusters
            / (clusters - 1)
        )
        count = min(count, accuracy * (1 - accuracy) / variance) if variance > 1e-12 else clusters
        critical = stats.t.ppf(0.975, clusters - 1)
    pull = critical**2 / count
    centre = (accuracy + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)
    return max(float(centre - reach), 0.0), min(float(centre + reach), 1.0)


def paired_p_value(first: np.ndarray, second: np.ndarray, people: np.ndarray) -> float:
    """For two models on the same faces: McNemar's exact test, or a sign test by person."""
    lead = np.bincount(_clusters(people), first.astype(int) - second)
    wins, losses = int((lead > 0).sum()), int((lead < 0).sum())
    return float(stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _clusters(people: np.ndarray) -> np.ndarray:
    _, numbers = np.unique(people, return_inverse=True)
    alone = np.where(people == "", len(people) + np.arange(len(people)), numbers)
    return np.unique(alone, return_inverse=True)[1]
