"""Working through files and folders: a prediction or an error for each, and annotated copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, groupby
from pathlib import Path

from PIL import Image

from mien.errors import MienError
from mien.faces.images import Pixels, load_picture
from mien.files import replacing, walk_files
from mien.inference.recognizer import CROPS_PER_TASK, Recognizer
from mien.inference.results import Prediction
from mien.parallel import map_in_threads

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".ogv", ".3gp"}
    | {".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".h264", ".y4m"}
)

Outcome = tuple[Path, Prediction | MienError]


@dataclass(frozen=True, slots=True)
class Job:
    path: Path
    name: Path
    """A relative name, different for every job, for what is written about this file."""

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES


def list_jobs(paths: Sequence[Path], outputs: Sequence[Path] = ()) -> list[Job]:
    """Every file at or below the paths, apart from this command's own outputs."""
    jobs, taken = [], set()
    for given in paths:
        files = [(given, Path(given.name))]
        if given.is_dir():
            root = given.resolve()
            own = [
                each.resolve().relative_to(root)
                for each in outputs
                if root in each.resolve().parents
            ]
            found = ((path, path.relative_to(given)) for path in walk_files(given))
            files = [
                (path, name)
                for path, name in found
                if not any(map(name.is_relative_to, own)) and not (outputs and _is_derived(path))
            ]
            if not files:
                raise MienError(f"{given} holds no files.")
        for path, name in files:
            unique, number = name, 1
            while str(unique).casefold() in taken:
                number += 1
                unique = name.with_stem(f"{name.stem}-{number}")
            taken.add(str(unique).casefold())
            jobs.append(Job(path, unique))
    return jobs


def _is_derived(path: Path) -> bool:
    return path.stem.endswith(".annotated") or ".timeline-" in path.stem


@dataclass(frozen=True)
class Worker:
    recognizer: Recognizer
    cropped: bool
    smoothing_s: float
    annotated: Path | None
    """The folder for annotated copies."""

    def run(self, jobs: Sequence[Job]) -> Iterator[Outcome]:
        """Outcomes in the jobs' order. A video's error comes after the frames that it could give."""
        for is_video, group in groupby(jobs, lambda job: job.is_video):
            if is_video:
                for job in group:
                    try:
                        yield from ((job.path, prediction) for prediction in self._video(job))
                    except MienError as error:
                        yield job.path, error
            else:
                size = CROPS_PER_TASK if self.cropped and not self.annotated else 1
                for outcomes in map_in_threads(self._pictures, batched(group, size, strict=False)):
                    yield from outcomes

    def _pictures(self, jobs: tuple[Job, ...]) -> list[Outcome]:
        try:
            if len(jobs) > 1:
                predictions = self.recognizer.predict_crops([job.path for job in jobs])
                return [
                    (job.path, prediction)
                    for job, prediction in zip(jobs, predictions, strict=True)
                ]
            pixels = load_picture(jobs[0].path)
            prediction = self.recognizer.predict(pixels, cropped=self.cropped)
        except MienError as error:
            if len(jobs) > 1:
                return [outcome for job in jobs for outcome in self._pictures((job,))]
            return [(jobs[0].path, error)]
        if self.annotated:
            self._annotate(self.annotated / jobs[0].name, pixels, prediction)
        return [(jobs[0].path, prediction)]

    @staticmethod
    def _annotate(name: Path, pixels: Pixels, prediction: Prediction) -> None:
        from mien.inference.drawing import annotate

        suffix = ".png" if name.suffix.lower() == ".png" else ".jpg"
        with replacing(Path(f"{name}.annotated{suffix}")) as scratch:
            Image.fromarray(annotate(pixels, prediction)).save(
                scratch, quality=92, compress_level=2
            )

    def _video(self, job: Job) -> Iterator[Prediction]:
        if self.cropped:
            raise MienError("--cropped is for pictures; in a video, faces are always detected")
        if not self.annotated:
            yield from self.recognizer.predict_video(job.path, smoothing_s=self.smoothing_s)
            return
        from mien.inference.drawing import annotate
        from mien.inference.timeline import Timeline
        from mien.inference.video import Video
        from mien.inference.video_writer import suffix_for, writing_copy

        video, name = Video(job.path), self.annotated / job.name
        stream = self.recognizer.stream(smoothing_s=self.smoothing_s)
        timeline, fault = Timeline(self.recognizer.info.classes), None
        with writing_copy(video, Path(f"{name}.annotated{suffix_for(video)}")) as write:
            try:
                for frame in video:
                    prediction = stream.update(frame.pixels, frame.time_s)
                    yield prediction
                    write(frame, annotate(frame.pixels, prediction))
                    timeline.add(prediction)
            except MienError as error:  # what was read still gets its copy
                fault = error
        for track, picture in timeline.pictures():
            with replacing(Path(f"{name}.timeline-{track}.png")) as scratch:
                picture.save(scratch)
        if fault:
            raise fault
