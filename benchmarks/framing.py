"""Whether each detector's crops are framed like FER2013, and what framing does to accuracy.

    python benchmarks/framing.py LABELLED_PHOTOS [MORE_PHOTOS ...]

Run `dvc repro split` first. YuNet places the eyes and mouth in each 48×48 crop; their medians
should match those of FER2013's own images.
"""

import sys
from pathlib import Path

import numpy as np
from common import labelled_photos, print_table

from mien import Recognizer
from mien.datasets.face_set import FaceSet
from mien.faces.detectors import load_detector
from mien.faces.geometry import bounds, cut
from mien.faces.images import Pixels, load_picture
from mien.faces.yunet import YuNet


def landmarks(crops: list[Pixels]) -> list[str]:
    yunet = load_detector("yunet")
    assert isinstance(yunet, YuNet)
    found = (
        yunet.network(cut(crop, bounds(crop).region(1.6), 128, fill=128), 0.5) for crop in crops
    )
    points = (
        np.median([rows[0, 4:14] for rows in found if len(rows)], axis=0).reshape(5, 2) - 64
    ) * 0.6 + 24
    return [f"{x:.1f}, {y:.1f}" for x, y in (points[0], points[1], points[3:].mean(axis=0))]


faces, pictures = labelled_photos(Path(sys.argv[1]))
photos = [pictures.load("photos", name) for name in faces.ids]
others = [load_picture(path) for path in sys.argv[2:]]
rows = [
    [
        "FER2013",
        *landmarks([*FaceSet.load(Path("data/split/train.npz")).images[:1000, ..., 0]]),
        "",
        "",
    ]
]
for name in ("yunet", "viola-jones"):
    recognizer = Recognizer(detector=name)
    answers = np.array([each[0].label if each else "" for each in recognizer.predict_batch(photos)])
    figures = [
        f"{np.mean(answers != ''):.1%}",
        f"{np.mean(answers == faces.classes[faces.labels]):.1%}",
    ]
    for group, title, scores in (
        (photos[::2], "labelled photos", figures),
        (others, "other photos", ["", ""]),
    ):
        if crops := [
            cut(photo, face.framing, 48)
            for photo in group
            for face in recognizer.detector.detect(photo)
        ]:
            rows.append([f"{name}, {len(crops)} faces in the {title}", *landmarks(crops), *scores])
print_table(["", "left eye", "right eye", "mouth", "found", "accuracy"], rows)
