"""What the benchmarks share."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mien.datasets.clean import clean
from mien.datasets.face_set import FaceSet
from mien.datasets.pictures import SourcePictures
from mien.datasets.sources import Source
from mien.machine import describe_machine

ROOT = Path(__file__).parent.parent


class Finished(NamedTuple):
    output: str
    seconds: float

    @property
    def result(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def timed(*command: object, cwd: Path | None = None) -> Finished:
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return Finished(done.stdout, time.perf_counter() - start)


def peak_megabytes(*command: object, cwd: Path | None = None) -> float:
    # From a small parent: Linux counts a parent's memory in the peak of the child that it forks.
    code = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)"
    )
    return float(timed(sys.executable, "-c", code, *command, cwd=cwd).result)


@contextmanager
def running_server() -> Iterator[tuple[int, int]]:
    """The port and the process id of `mien serve`."""
    command = [sys.executable, "-m", "mien", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)", server.stdout.readline())[-1]), server.pid
        finally:
            server.terminate()


def labelled_photos(path: Path) -> tuple[FaceSet, SourcePictures]:
    """Those with one of FER2013's seven labels."""
    faces, pictures, _ = clean([Source("photos", rename={"contempt": None})], {"photos": path})
    return faces, pictures


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\nOn {describe_machine()}:\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
