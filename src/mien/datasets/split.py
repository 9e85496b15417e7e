"""Assigning faces to training, validation and test, with copies and people kept together."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mien.datasets.copies import find_copies
from mien.datasets.face_set import SPLITS, TEST, TRAIN, VALIDATION, FaceSet
from mien.errors import MienError


@dataclass(frozen=True)
class SplitSettings:
    keep_official: bool = True
    test: float = 0.15
    """A share of all faces."""
    validation: float = 0.15
    """A share of the faces that are not in the test split."""
    folds: int | None = None
    """For cross-validation: the test split is fold number `fold`, counted from 0."""
    fold: int = 0
    copy_threshold: float = 0.99
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < self.test < 1 and 0 < self.validation < 1):
            raise MienError("split.test and split.validation are shares between 0 and 1.")
        if self.folds is not None and not (self.folds > 1 and 0 <= self.fold < self.folds):
            raise MienError(
                "split.folds is 2 or more, and split.fold lies between 0 and folds - 1."
            )


def split(faces: FaceSet, settings: SplitSettings) -> FaceSet:
    if len(set(faces.labels)) < 2:
        raise MienError(
            f"Training needs two classes or more, but there is only {faces.classes[faces.labels[0]]}."
        )
    identity, pairs = find_copies(faces.images, settings.copy_threshold)
    groups = _groups(faces, identity, pairs)
    splits = faces.splits.astype("U10")
    if not settings.keep_official or settings.folds:
        splits[:] = ""
    if (splits == "").all():
        _check_class_sizes(faces, groups)
    for source in np.unique(faces.sources):
        _complete(splits, faces.sources == source, groups, faces.labels, settings)

    trained = np.zeros(identity.max() + 1, bool)
    trained[identity[splits == TRAIN]] = True
    near = np.concatenate([pairs[trained[pairs[:, 0]], 1], pairs[trained[pairs[:, 1]], 0]])
    trained[near] = True
    faces = replace(faces, splits=splits, leaked=trained[identity] & (splits != TRAIN))
    _check_result(faces)
    return faces


def _groups(faces: FaceSet, identity: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """A number for each face, shared by copies, by one person's faces and by any chain of those."""
    known = faces.subjects != ""
    people = np.unique(
        np.strings.add(faces.sources + "/", faces.subjects)[known], return_inverse=True
    )[1]
    links = np.concatenate([pairs, np.column_stack([identity[known], len(faces) + people])])
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(2 * len(faces),) * 2)
    return np.asarray(connected_components(graph, directed=False)[1][identity])


def _complete(
    splits: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    labels: np.ndarray,
    settings: SplitSettings,
) -> None:
    """Make the splits that one source lacks, out of its unassigned or else its training faces."""
    official = set(splits[rows].tolist())
    unassigned = rows & (splits == "")
    pool = unassigned if unassigned.any() else rows & (splits == TRAIN)
    # A group that reaches beyond the pool has its side already.
    settled = {name: groups[~pool & (splits == name)] for name in SPLITS}
    for name in reversed(SPLITS):
        splits[unassigned & np.isin(groups, settled[name])] = name
    free = np.flatnonzero(pool & ~np.isin(groups, np.concatenate(list(settled.values()))))
    splits[free] = TRAIN

    random = np.random.default_rng(settings.seed)
    if TEST not in official:
        shares = (
            [1 / settings.folds] * settings.folds
            if settings.folds
            else [settings.test, 1 - settings.test]
        )
        chosen = _deal(groups[free], labels[free], shares, random) == (
            settings.fold if settings.folds else 0
        )
        splits[free[chosen]] = TEST
        free = free[~chosen]
    if VALIDATION not in official:
        shares = [settings.validation, 1 - settings.validation]
        splits[free[_deal(groups[free], labels[free], shares, random) == 0]] = VALIDATION


def _deal(
    groups: np.ndarray, labels: np.ndarray, shares: list[float], random: np.random.Generator
) -> np.ndarray:
    """Deal whole groups into parts, so that each part gets its share of every class."""
    if not len(groups):
        return groups
    _, member_of = np.unique(groups, return_inverse=True)
    counts = np.zeros((member_of.max() + 1, labels.max() + 1))
    np.add.at(counts, (member_of, labels), 1)
    weights = counts / np.maximum(counts.sum(axis=0), 1)
    # Large groups go first, so that small ones can even things out. Jitter lets the seed matter.
    order = np.argsort(-counts.sum(axis=1) * random.uniform(1, 2, len(counts)))
    fullness = np.zeros((len(shares), counts.shape[1]))
    largest_first = -1e-9 * np.array(shares)
    parts = np.zeros(len(counts), int)
    for group in order:
        part = parts[group] = (fullness @ weights[group] + largest_first).argmin()
        fullness[part] += weights[group] / shares[part]
    return parts[member_of]


def _check_class_sizes(faces: FaceSet, groups: np.ndarray) -> None:
    labels = faces.labels
    sizes = {
        name: len(np.unique(groups[labels == label])) for label, name in enumerate(faces.classes)
    }
    if small := [f"{name} ({size})" for name, size in sizes.items() if size < len(SPLITS)]:
        raise MienError(
            "Each class needs 3 different pictures, of 3 people where people are known, to be split. "
            f"Too small: {', '.join(small)}. Add pictures, or leave a class out with the source's "
            "`rename: {NAME: null}`."
        )


def _check_result(faces: FaceSet) -> None:
    for name in SPLITS:
        if not ((faces.splits == name) & ~faces.leaked).any():
            raise MienError(
                f"The {name} split has no faces of its own. Add pictures or people, or use fewer folds."
            )
    if absent := faces.classes[faces.targets[faces.splits == TRAIN].sum(axis=0) == 0].tolist():
        raise MienError(
            f"No training picture shows {', '.join(absent)}. Add some, or leave the class out."
        )
