"""Scoring a model file on source pictures, by the path that users' pictures take."""

import time
from dataclasses import replace

import numpy as np

from mien.datasets.clean import Dropped
from mien.datasets.crop import crop
from mien.datasets.face_set import FaceSet
from mien.datasets.names import class_key
from mien.datasets.pictures import SourcePictures
from mien.datasets.signatures import was_seen
from mien.errors import MienError
from mien.evaluation.predictions import Predictions
from mien.files import digest_of
from mien.inference.model_file import ModelFile


def score(
    model: ModelFile, faces: FaceSet, pictures: SourcePictures
) -> tuple[Predictions, FaceSet, list[Dropped]]:
    """The predictions, the faces that they are for, and those that could not be scored."""
    known = [class_key(name) for name in model.info.classes]
    column = np.array(
        [known.index(key) if key in known else -1 for key in map(class_key, faces.classes)]
    )
    is_known = column[faces.labels] >= 0
    if not is_known.any():
        raise MienError(
            f"The model's classes ({', '.join(model.info.classes)}) and the data's "
            f"({', '.join(faces.classes)}) have no name in common."
        )
    foreign = faces.take(~is_known)
    dropped = [
        Dropped(
            str(source), str(identifier), None, "", f"the model has no class {faces.classes[label]}"
        )
        for source, identifier, label in zip(
            foreign.sources, foreign.ids, foreign.labels, strict=True
        )
    ]
    faces, faceless = crop(faces.take(is_known), pictures, model.info.preprocessing)
    faces = replace(faces, leaked=faces.leaked | was_seen(faces.images, model.seen))
    people = zip(faces.sources.tolist(), faces.subjects.tolist(), strict=True)
    predictions = Predictions(
        classes=np.array(model.info.classes),
        digests=faces.digests,
        sources=faces.sources,
        people=np.array([subject and digest_of(source, subject) for source, subject in people]),
        labels=column[faces.labels],
        leaked=faces.leaked,
        scores=model.scores(faces.images),
    )
    return predictions, faces, dropped + faceless


def measure_speed(model: ModelFile, images: np.ndarray, seconds: float = 0.5) -> dict[str, float]:
    def seconds_per_call(batch: np.ndarray) -> float:
        times: list[float] = []
        while sum(times) < seconds or len(times) < 2:
            start = time.perf_counter()
            model.scores(batch)
            times.append(time.perf_counter() - start)
        return float(np.median(times))

    batch = np.resize(images, (256, *images.shape[1:]))
    return {
        "faces_per_second": round(len(batch) / seconds_per_call(batch)),
        "one_face_ms": round(1000 * seconds_per_call(batch[:1]), 2),
    }
