"""mien against the `fer` package, both at their defaults, in one run.

    python -m venv /tmp/fer && /tmp/fer/bin/pip install fer==25.10.3 "setuptools<80"
    python benchmarks/peer.py /tmp/fer/bin/python PHOTO VIDEO LABELLED_CROPS

The video, which should show one face, is scaled to 720p first.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from common import labelled_photos, peak_megabytes, print_table, timed

from mien import Recognizer
from mien.faces.images import resize, to_grey


def write_720p(source: Path, target: Path) -> None:
    with av.open(source) as reader, av.open(target, "w") as writer:
        stream = writer.add_stream(
            "libx264", reader.streams.video[0].average_rate, {"preset": "fast"}
        )
        stream.cctx.width, stream.cctx.height = 1280, 720
        for frame in reader.decode(video=0):
            writer.mux(stream.encode(frame.reformat(1280, 720)))
        writer.mux(stream.encode())


def rate(work: Callable[[], int]) -> float:
    rates = []
    for _ in range(3):
        start = time.perf_counter()
        rates.append(work() / (time.perf_counter() - start))
    return statistics.median(rates)


def main(fer_python: Path, photo: Path, video: Path, labelled: Path, scratch: Path) -> None:
    fer = [fer_python, Path(__file__).with_name("peer_fer.py")]
    first_answer = {
        "fer": [*fer, "photo", photo],
        "mien": [sys.executable, "-m", "mien", "predict", photo],
    }
    recognizer = Recognizer()
    faces, pictures = labelled_photos(labelled)
    images = [pictures.load("photos", name) for name in faces.ids]
    crops = np.resize(
        np.array([resize(to_grey(image), 48, 48) for image in images]), (10_000, 48, 48)
    )
    np.save(scratch / "crops.npy", crops)
    (scratch / "files.json").write_text(json.dumps([str(labelled / name) for name in faces.ids]))
    write_720p(video, scratch / "720p.mp4")

    def accuracy(labels: list[str | None]) -> str:
        return f"{np.mean(np.array(labels) == faces.classes[faces.labels]):.1%}"

    speeds = {
        "720p video, frames/s (mien with decoding, fer without)": (
            timed(*fer, "video", scratch / "720p.mp4").result,
            rate(lambda: sum(1 for _ in recognizer.predict_video(scratch / "720p.mp4"))),
        ),
        "Ready crops, faces/s": (
            timed(*fer, "crops", scratch / "crops.npy").result,
            rate(lambda: len(recognizer.predict_batch(crops, cropped=True))),
        ),
        "Process start to first answer, ms": tuple(
            1000 * statistics.median(timed(*command).seconds for _ in range(3))
            for command in first_answer.values()
        ),
        "Peak memory for one photo, MB": tuple(
            peak_megabytes(*command) for command in first_answer.values()
        ),
    }
    rows = [
        [name, f"{theirs:,.1f}", f"{ours:,.1f}", f"{ours / theirs:.2f}×"]
        for name, (theirs, ours) in speeds.items()
    ]
    for cropped, name in ((True, "as crops"), (False, "through detection")):
        ours = accuracy(
            [
                each[0].label if each else None
                for each in recognizer.predict_batch(images, cropped=cropped)
            ]
        )
        theirs = accuracy(timed(*fer, "labels", scratch / "files.json").result) if cropped else ""
        rows.append([f"Accuracy on {len(faces):,} photos, {name}", theirs, ours, ""])
    print_table(["", "fer", f"mien ({recognizer.detector.name})", "mien / fer"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("fer_python", "photo", "video", "labelled"):
        parser.add_argument(argument, type=Path)
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
