"""Prediction through each interface, on small and large inputs.

    python benchmarks/interfaces.py LABELLED_PHOTOS CLIP SCRATCH [--only WORD]

The inputs are made from the photos and the clip, and kept in SCRATCH. Python and HTTP are timed
with the models loaded; the command line from the process's start to its end.
"""

import argparse
import http.client
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from common import peak_megabytes, print_table, running_server, timed
from inputs import RATE, Inputs

from mien import Recognizer

CLIENTS = 4
LIVE_SECONDS = 10


def duration(work: Callable[[], object]) -> str:
    """The median of as many tries as fit into two seconds."""
    times: list[float] = []
    while sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times)
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def post(port: int, files: list[Path], cropped: bool) -> None:
    def client(share: list[Path]) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for file in share:
            connection.request("POST", f"/api/predict?cropped={cropped}", file.read_bytes())
            if "error" in (answer := json.load(connection.getresponse())):
                raise SystemExit(f"{file}: {answer['error']}")

    if len(files) == 1:
        return client(files)
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, (files[number::CLIENTS] for number in range(CLIENTS))))
    return None


def live_share(path: Path) -> str:
    lines = timed("mien", "live", path, "--no-window").output.splitlines()
    return f"{len({json.loads(line)['frame'] for line in lines}) / (LIVE_SECONDS * RATE):.0%}"


def measure(path: Path, recognizer: Recognizer, port: int) -> list[str]:
    cropped, peaks = "crop" in path.name, []
    with tempfile.TemporaryDirectory() as scratch:
        command = ["mien", "predict", path, "-o", f"{scratch}/out.jsonl", *["--cropped"] * cropped]
        plain = duration(lambda: timed(*command))
        annotated = duration(lambda: peaks.append(peak_megabytes(*command, "--annotate", scratch)))
    if path.suffix == ".mp4":
        python = duration(lambda: sum(map(len, recognizer.predict_video(path))))
        served, live = "", live_share(path) if path.name.startswith(f"{LIVE_SECONDS} s") else ""
    else:
        if path.is_dir():
            files = sorted(path.iterdir())
            python = duration(lambda: recognizer.predict_batch(files, cropped=cropped))
        else:
            files = [path]
            python = duration(lambda: recognizer.predict(path, cropped=cropped))
        served, live = duration(lambda: post(port, files, cropped)), ""
    return [path.stem, python, served, plain, annotated, f"{max(peaks):.0f}", live]


parser = argparse.ArgumentParser(description=__doc__)
for argument in ("photos", "clip", "scratch"):
    parser.add_argument(argument, type=Path)
parser.add_argument("--only", default="", help="inputs whose name holds this")
options = parser.parse_args()
make = Inputs(options.photos, options.clip)
writers = {
    "A 48 px crop.png": make.crop,
    "A portrait.jpg": make.photo,
    "1080p, thirty faces.jpg": partial(make.group, width=1920, height=1080, rows=5, columns=6),
    "24 megapixels, one face.jpg": partial(make.group, width=6000, height=4000, rows=1, columns=1),
    "24 megapixels, thirty faces.jpg": partial(
        make.group, width=6000, height=4000, rows=5, columns=6
    ),
    "10,000 crops": partial(make.many, suffix="png"),
    "10,000 portraits": partial(make.many, suffix="jpg"),
    "10 s at 360p.mp4": partial(make.one_face, height=360, seconds=10),
    "10 s at 4K.mp4": partial(make.one_face, height=2160, seconds=10),
    "10 s at 1080p, thirty faces.mp4": partial(make.thirty_faces, seconds=10),
    "10 min at 360p.mp4": partial(make.one_face, height=360, seconds=600),
}
paths = [options.scratch / name for name in writers if options.only in name]
options.scratch.mkdir(parents=True, exist_ok=True)
for missing in (path for path in paths if not path.exists()):
    writers[missing.name](missing)
warm = Recognizer()
warm.predict(make.portrait(0))
with running_server() as (server_port, _):
    rows = [measure(path, warm, server_port) for path in paths]
print_table(
    ["Input", "Python", "HTTP", "`predict`", "`--annotate`", "its peak, MB", "`live`: frames kept"],
    rows,
)
