"""Finds, frames and normalises each face, exactly as the recognizer does."""

from pathlib import Path

from mien.datasets.clean import report_dropped
from mien.datasets.crop import crop
from mien.datasets.face_set import FaceSet
from mien.datasets.pictures import SourcePictures
from mien.errors import exit_on_error
from mien.evaluation.sheets import write_class_sheet
from mien.faces.crops import Preprocessing
from mien.project.workspace import load_params, source_locations

with exit_on_error():
    params = load_params()
    pictures = SourcePictures.restore(Path("data/clean/pictures.npz"), source_locations(params))
    faces = FaceSet.load(Path("data/clean/faces.npz"))
    faces, dropped = crop(faces, pictures, Preprocessing(**params["preprocess"]))
    faces.save(Path("data/crop/faces.npz"))
    write_class_sheet(Path("data/crop/contact_sheet.png"), faces)
    print(f"{len(faces):,} faces cropped; {report_dropped(dropped, Path('data/crop/report.csv'))}")
