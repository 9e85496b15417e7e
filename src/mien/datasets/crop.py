"""Turning a face set's source pictures into network inputs."""

from dataclasses import replace
from itertools import batched

import numpy as np

from mien.datasets.clean import Dropped
from mien.datasets.face_set import FaceSet
from mien.datasets.pictures import SourcePictures
from mien.errors import MienError
from mien.faces.crops import Preprocessing, labelled_face
from mien.faces.images import Pixels
from mien.parallel import map_in_threads
from mien.progress import progress_bar


def crop(
    faces: FaceSet, pictures: SourcePictures, settings: Preprocessing
) -> tuple[FaceSet, list[Dropped]]:
    """The faces with their inputs, and the photos in which no face was found."""

    def crop_rows(rows: tuple[int, ...]) -> list[Pixels | None]:
        return [
            labelled_face(
                pictures.load(faces.sources[row], faces.ids[row]), faces.cropped[row], settings
            )
            for row in rows
        ]

    images = np.zeros((len(faces), *settings.shape), np.uint8)
    found = np.zeros(len(faces), bool)
    chunks = batched(range(len(faces)), 32, strict=False)
    crops = (image for chunk in map_in_threads(crop_rows, chunks) for image in chunk)
    for row, image in enumerate(progress_bar(crops, "Cropping", len(faces), delay=2)):
        if image is not None:
            images[row], found[row] = image, True
    if not found.any():
        raise MienError(
            "No face was found in any picture. If they show just faces, mark them as cropped."
        )
    missed = faces.take(~found)
    dropped = [
        Dropped(str(source), str(identifier), None, str(split), "no face found")
        for source, identifier, split in zip(missed.sources, missed.ids, missed.splits, strict=True)
    ]
    faces = replace(faces, images=images)
    return faces.take(found) if dropped else faces, dropped
