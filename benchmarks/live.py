"""What denoising, the scene gate and smoothing do to accuracy, flicker and work.

    python benchmarks/live.py LABELLED_PHOTOS VIDEO

Each photo is shown to a simulated webcam for half a second: a face of about 120 pixels that sways
by a pixel, under sensor noise. The video, which has no labels, shows flicker on real motion.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import labelled_photos, print_table

from mien import Recognizer
from mien.faces.geometry import bounds, cut
from mien.faces.images import Pixels, to_rgb
from mien.inference.stream import LIVE_GATE, SMOOTHING_S
from mien.inference.video import Video

FRAMES, RATE, NOISE, PHOTOS = 15, 30, 8, 200
SETTINGS = {
    "none": {"smoothing_s": 0},
    "denoise": {"smoothing_s": 0, "denoise": True},
    "gate": {"smoothing_s": 0, "gate": LIVE_GATE},
    "denoise and gate": {"smoothing_s": 0, "denoise": True, "gate": LIVE_GATE},
    "both, and smoothing (`mien live`)": {
        "smoothing_s": SMOOTHING_S,
        "denoise": True,
        "gate": LIVE_GATE,
    },
}
recognizer = Recognizer()
random = np.random.default_rng(0)


def webcam(photo: Pixels) -> Iterator[tuple[Pixels, float]]:
    view = bounds(photo).region(1.6)
    for frame in range(FRAMES):
        sway = view.width / 192 * np.sin(frame / 3)
        still = cut(to_rgb(photo), view._replace(x=view.x + sway), 192, fill=128)
        yield (
            (still + random.normal(0, NOISE, still.shape)).clip(0, 255).astype(np.uint8),
            frame / RATE,
        )


def watch(frames: Iterable[tuple[Pixels, float]]) -> dict[str, tuple[list[str], int]]:
    streams = {name: recognizer.stream(**settings) for name, settings in SETTINGS.items()}
    labels: dict[str, list[str]] = {name: [] for name in streams}
    for frame in frames:
        for name, stream in streams.items():
            labels[name] += [face.label for face in stream.update(*frame)[:1]]
    return {name: (labels[name], stream.classified) for name, stream in streams.items()}


def flicker_and_work(clips: list[tuple[list[str], int]]) -> list[str]:
    frames = sum(len(labels) for labels, _ in clips)
    changes = sum(before != after for labels, _ in clips for before, after in pairwise(labels))
    return [
        f"{100 * changes / frames:.1f}",
        f"{1 - sum(classified for _, classified in clips) / frames:.0%}",
    ]


faces, pictures = labelled_photos(Path(sys.argv[1]))
faces = faces.take(random.permutation(len(faces))[:PHOTOS])
stills = [watch(webcam(pictures.load("photos", name))) for name in faces.ids]
video = watch((frame.pixels, frame.time_s) for frame in Video(sys.argv[2]))
rows = []
for name in SETTINGS:
    right = sum(
        clip[name][0].count(label)
        for clip, label in zip(stills, faces.classes[faces.labels], strict=True)
    )
    rows.append(
        [
            name,
            f"{right / len(faces) / FRAMES:.1%}",
            *flicker_and_work([clip[name] for clip in stills]),
            *flicker_and_work([video[name]]),
        ]
    )
print_table(
    [
        "",
        "photos: accuracy",
        "label changes per 100 frames",
        "skipped",
        "video: label changes",
        "skipped",
    ],
    rows,
)
