"""The way in for Python programs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched

import numpy as np

from mien.errors import MienError
from mien.faces.crops import ready_crop
from mien.faces.detector import SMALLEST_FACE, Detector
from mien.faces.detectors import DETECTORS, load_detector
from mien.faces.geometry import Box, bounds
from mien.faces.images import ChannelOrder, Picture, Pixels, load_picture
from mien.inference.classifier import Classifier
from mien.inference.locations import DEFAULT_MODEL
from mien.inference.model_file import ModelInfo
from mien.inference.results import Prediction
from mien.inference.stream import SMOOTHING_S, FaceStream
from mien.parallel import map_in_threads

Boxes = Sequence[Sequence[float]] | Sequence[float] | np.ndarray
CROPS_PER_TASK = 32


class Recognizer:
    """Finds faces and names their expressions. One instance may be shared between threads.

    Args:
        model: `ferplus`, `fer2013`, or an ONNX file from the pipeline.
        detector: `yunet`, `viola-jones`, or `auto` for YuNet where it can be had.
        min_confidence: below this, a face's label is `uncertain`.
        min_face: the size in pixels down to which large pictures are searched.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        *,
        detector: str = "auto",
        min_confidence: float = 0.0,
        min_face: float | None = None,
    ) -> None:
        if detector not in DETECTORS:
            raise MienError(f"Unknown detector {detector!r}. Choose one of {', '.join(DETECTORS)}.")
        if min_face is not None and not min_face >= 10:
            raise MienError("The smallest face must be 10 pixels or more.")
        self._classifier = Classifier(model, min_confidence)
        trained_with_cascade = self.info.preprocessing.detector == "viola-jones"
        self._detector_name = (
            "viola-jones" if detector == "auto" and trained_with_cascade else detector
        )
        self._min_face = min_face

    @property
    def info(self) -> ModelInfo:
        return self._classifier.info

    @cached_property
    def detector(self) -> Detector:
        """Loaded on first use: ready crops and given boxes need none."""
        return load_detector(self._detector_name)

    def predict(
        self,
        image: Picture,
        *,
        boxes: Boxes | None = None,
        cropped: bool = False,
        channels: ChannelOrder = "rgb",
    ) -> Prediction:
        """The faces in a path, encoded bytes, a PIL image or an array, the largest first.

        Args:
            boxes: rows of x1, y1, x2, y2 to use as they are, in their order, instead of detecting.
            cropped: the picture shows just one face.
            channels: the order of a colour array's channels. OpenCV's is `bgr`.
        """
        if cropped and boxes is not None:
            raise MienError("Give boxes or cropped=True, not both.")
        if cropped:
            return self.predict_crops([image], channels)[0]
        pixels = load_picture(image, channels)
        if boxes is None:
            found = self.detector.detect(pixels, self._min_face or SMALLEST_FACE)
            places = [face.box.within(bounds(pixels)) for face in found]
            regions, detector = [face.framing for face in found], self.detector.name
        else:
            places = _read_boxes(boxes, pixels)
            regions, detector = [box.region() for box in places], "none"
        scores = self._classifier.scores(self._classifier.inputs(pixels, regions))
        faces = tuple(map(self._classifier.face, places, scores, strict=True))
        return Prediction(faces, pixels.shape[1], pixels.shape[0], self.info.name, detector)

    def predict_batch(
        self, images: Iterable[Picture], *, cropped: bool = False, channels: ChannelOrder = "rgb"
    ) -> list[Prediction]:
        """Like `predict` for each picture in turn, but on every core."""
        if isinstance(images, str | bytes | os.PathLike):
            raise MienError(
                "predict_batch takes a list of pictures. For a single one, use predict."
            )
        if not cropped:
            return list(
                map_in_threads(lambda image: self.predict(image, channels=channels), images)
            )
        tasks = batched(images, CROPS_PER_TASK, strict=False)
        done = map_in_threads(lambda task: self.predict_crops(task, channels), tasks)
        return [prediction for predictions in done for prediction in predictions]

    def predict_video(
        self, path: str | os.PathLike[str], *, smoothing_s: float = SMOOTHING_S
    ) -> Iterator[Prediction]:
        """One prediction for every frame of a video file, as it is decoded."""
        from mien.inference.video import Video  # PyAV loads slowly, and photos do not need it

        stream = self.stream(smoothing_s=smoothing_s)
        for frame in Video(path):
            yield stream.update(frame.pixels, frame.time_s)

    def stream(
        self, *, smoothing_s: float = SMOOTHING_S, denoise: bool = False, gate: float = 0.0
    ) -> FaceStream:
        """A follower of the people in one run of frames, such as a camera's. See `FaceStream`."""
        return FaceStream(
            self._classifier, self.detector, self._min_face, smoothing_s, denoise, gate
        )

    def predict_crops(
        self, images: Sequence[Picture], channels: ChannelOrder = "rgb"
    ) -> list[Prediction]:
        """One batch of ready crops. `predict_batch` spreads many of them over the cores."""
        settings = self.info.preprocessing
        boxes, inputs = [], []
        for image in images:
            pixels = load_picture(image, channels)
            boxes.append(bounds(pixels))
            inputs.append(ready_crop(pixels, settings))
        faces = map(self._classifier.face, boxes, self._classifier.scores(inputs), strict=True)
        return [
            Prediction(
                (face,), int(face.box.x2), int(face.box.y2), self.info.name, settings.detector
            )
            for face in faces
        ]


def _read_boxes(boxes: Boxes, pixels: Pixels) -> list[Box]:
    try:
        rows = np.array(boxes, float, ndmin=2)
    except (TypeError, ValueError) as error:
        raise MienError(f"Boxes are rows of x1, y1, x2, y2: {error}") from error
    if rows.size and (rows.shape[1:] != (4,) or not np.isfinite(rows).all()):
        raise MienError("Boxes are rows of four finite numbers: x1, y1, x2, y2.")
    places = [Box(*row) for row in rows.reshape(-1, 4).tolist()]
    for box in places:
        if box.within(bounds(pixels)).area <= 1:
            raise MienError(
                f"The box {tuple(box)} covers no part of the {pixels.shape[1]}×{pixels.shape[0]} picture. "
                "Boxes are x1, y1, x2, y2 in pixels, not fractions, and not x, y, width, height."
            )
    return places
