"""`mien predict`"""

import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from mien.cli.formats import printable, record_writer
from mien.cli.options import recognizer_for, smoothing_for
from mien.errors import MienError
from mien.faces.images import PICTURE_SUFFIXES
from mien.inference.jobs import VIDEO_SUFFIXES, Job, Worker, list_jobs
from mien.progress import progress_bar

_FORMAT_OF = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv"}


def run(options: Namespace) -> int:
    output: Path | None = options.output
    jobs = list_jobs(options.paths, [path for path in (output, options.annotate) if path])
    _check_outputs(jobs, output, options.annotate)
    recognizer = recognizer_for(options)
    if not options.cropped:
        recognizer.stream(smoothing_s=smoothing_for(options))  # bad options stop the run here, once
    worker = Worker(recognizer, options.cropped, smoothing_for(options), options.annotate)
    form = options.format or _FORMAT_OF.get(output.suffix.lower() if output else "", "table")

    failures = 0
    with ExitStack() as stack:
        stream = sys.stdout
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
            stream = stack.enter_context(
                output.open("w", encoding="utf-8", errors="backslashreplace")
            )
        write = record_writer(form, stream, recognizer.info.classes)
        # Records that scroll by on the terminal show progress well enough.
        progress = stack.enter_context(
            progress_bar(
                total=_amount_of_work(jobs),
                unit=" images",
                delay=2,
                disable=stream.isatty(),
            )
        )
        for path, outcome in worker.run(jobs):
            progress.update()
            if isinstance(outcome, MienError):
                failures += 1
                progress.write(printable(f"mien: {path}: {outcome.args[0]}"), sys.stderr)
            else:
                for record in outcome.records(str(path)):
                    write(record)
                stream.flush()
    return 1 if failures else 0


def _check_outputs(jobs: list[Job], output: Path | None, annotated: Path | None) -> None:
    if output and (
        output.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES | {".onnx"}
        or (
            output.exists() and any(job.path.exists() and job.path.samefile(output) for job in jobs)
        )
    ):
        raise MienError(
            f"--output takes a text file for the records, and would overwrite {output}. "
            "For pictures, use --annotate DIR."
        )
    if annotated and annotated.is_file():
        raise MienError(f"--annotate takes a folder, and {annotated} is a file.")


def _amount_of_work(jobs: list[Job]) -> int | None:
    total = 0
    for job in jobs:
        if not job.is_video:
            total += 1
            continue
        from mien.inference.video import Video

        try:
            frames = Video(job.path).frame_count
        except MienError:  # reported when its turn comes
            frames = 1
        if frames is None:
            return None
        total += frames
    return total
