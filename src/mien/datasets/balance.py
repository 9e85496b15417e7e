"""Evening out or enlarging the training split. Each method is a `_target_` in conf/balance."""

from dataclasses import replace

import numpy as np

from mien.datasets.face_set import FaceSet
from mien.faces.images import resize


def unchanged(faces: FaceSet, seed: int) -> FaceSet:
    return faces


def undersample(faces: FaceSet, seed: int, cap: int | None = None) -> FaceSet:
    """Keep at most `cap` faces of each class: by default, as many as the smallest class has."""
    labels = faces.labels
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    cap = cap or min(map(len, members))
    random = np.random.default_rng(seed)
    return faces.take(np.sort(np.concatenate([random.permutation(rows)[:cap] for rows in members])))


def ten_crop(faces: FaceSet, seed: int, share: float) -> FaceSet:
    """Replace each face of the smallest class by its four corners and centre, each also mirrored."""
    present, counts = np.unique(faces.labels, return_counts=True)
    is_rare = faces.labels == present[counts.argmin()]
    rare = faces.take(is_rare)
    size = faces.images.shape[1]
    side = round(size * share)
    far = size - side
    parts = [faces.take(~is_rare)]
    for top, left in ((0, 0), (0, far), (far, 0), (far, far), (far // 2, far // 2)):
        windows = rare.images[:, top : top + side, left : left + side]
        crops = np.array([resize(window, size, size) for window in windows]).reshape(
            rare.images.shape
        )
        parts += [replace(rare, images=crops), replace(rare, images=crops[:, :, ::-1])]
    return FaceSet.join(parts)


def augment_offline(
    faces: FaceSet,
    seed: int,
    cap: int | None,
    copies: int,
    rotation: float,
    shear: float,
    zoom: float,
    shift: float,
) -> FaceSet:
    """Add altered copies of every face. Rotation and shear are in degrees."""
    import albumentations  # takes a second to load, which the other methods need not pay
    import cv2

    faces = undersample(faces, seed, cap) if cap else faces
    warp = albumentations.Affine(
        rotate=(-rotation, rotation),
        shear=(-shear, shear),
        scale=(1 - zoom, 1 + zoom),
        translate_percent=(-shift, shift),
        border_mode=cv2.BORDER_REPLICATE,
        p=1,
    )
    alter = albumentations.Compose([albumentations.HorizontalFlip(), warp], seed=seed)
    altered = [
        np.array([alter(image=image)["image"] for image in faces.images]) for _ in range(copies)
    ]
    return FaceSet.join([faces, *(replace(faces, images=images) for images in altered)])
