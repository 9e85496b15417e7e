"""Pictures, videos and face sets that the tests make for themselves."""

import subprocess
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from matplotlib import cbook
from PIL import Image

from mien.datasets.drawn import draw_face
from mien.datasets.face_set import FaceSet
from mien.datasets.names import EXPRESSIONS
from mien.faces.geometry import Box
from mien.faces.images import load_picture, resize

ROOT = Path(__file__).parent.parent
FACE = Box(85, 55, 180, 170)
"""Where the face is in `portrait()`."""
TINY = ["model.network.stem_width=8", "model.network.widths=[16,16]", "model.network.depths=[1,0]"]


@cache
def portrait():
    """The public-domain portrait that comes with matplotlib, 256×300."""
    return resize(load_picture(cbook.get_sample_data("grace_hopper.jpg", False)), 256, 300)


def scene(width, height, faces=()):
    """A plain wall with a head at each (x, y, width of the face)."""
    canvas = Image.new("RGB", (width, height), (120, 130, 140))
    for x, y, size in faces:
        head = Image.fromarray(portrait()[20:220, 50:215])
        scale = size / FACE.width
        head = head.resize((round(head.width * scale), round(head.height * scale)), Image.LANCZOS)
        canvas.paste(head, (x - head.width // 2, y - round(92 * scale)))
    return np.asarray(canvas)


def write_video(
    path, frames, rate=Fraction(30000, 1001), stamps=None, sound=False, rotation=0, options=None
):
    with av.open(str(path), "w", options=options) as output:
        stream = output.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "18"})
        stream.cctx.height, stream.cctx.width = frames[0].shape[:2]
        if stamps:
            stream.cctx.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        audio = output.add_stream("aac", 8000, layout="mono") if sound else None
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = (
                (stamps[index], Fraction(1, 1000)) if stamps else (index, 1 / Fraction(rate))
            )
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if audio:
            wave = np.sin(np.arange(int(8000 * len(frames) / rate)) / 3, dtype=np.float32)[None]
            tone = av.AudioFrame.from_ndarray(wave, "fltp", "mono")
            tone.sample_rate, tone.pts = 8000, 0
            output.mux([*audio.encode(tone), *audio.encode()])
    return path


def face_set(labels, subjects=None, splits=None, images=None, seed=0, size=24):
    random, count = np.random.default_rng(seed), len(labels)
    if images is None:
        images = random.integers(0, 256, (count, size, size, 1), np.uint8)
    classes = max(labels) + 1
    return FaceSet(
        classes=np.array(EXPRESSIONS[:classes]),
        sources=np.full(count, "source"),
        ids=np.arange(count).astype(str),
        digests=np.arange(count).astype("S16"),
        cropped=np.ones(count, bool),
        subjects=np.array(subjects or [""] * count),
        splits=np.array(splits or [""] * count, "U10"),
        targets=np.eye(classes, dtype=np.float32)[labels],
        leaked=np.zeros(count, bool),
        images=images,
    )


def drawn_set(count, seed=0):
    random, labels = np.random.default_rng(seed), [row % 7 for row in range(count)]
    return face_set(
        labels,
        images=np.array([draw_face(EXPRESSIONS[label], random) for label in labels])[..., None],
    )


def save_face(path, expression="happy", seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(draw_face(expression, np.random.default_rng(seed))).save(path)
    return path


def run(*command, cwd=None, succeeds=True, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=280, **options
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr
