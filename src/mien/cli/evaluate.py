"""`mien evaluate`"""

from argparse import Namespace

from mien.datasets.clean import clean
from mien.datasets.face_set import TEST
from mien.datasets.sources import Source, gathered
from mien.errors import MienError
from mien.evaluation.report import write_report
from mien.inference.model_file import ModelFile


def run(options: Namespace) -> None:
    model = ModelFile(options.model)
    source = Source(options.data.resolve().name, cropped=options.cropped)
    with gathered(options.data) as location:
        faces, pictures, dropped = clean([source], {source.name: location})
        split = options.split or (TEST if TEST in faces.splits else "all")
        if split != "all":
            if split not in faces.splits:
                raise MienError(f"{options.data} has no {split} split.")
            faces = faces.take(faces.splits == split)
            dropped = [row for row in dropped if row.split in (split, "")]
        write_report(model, {split: faces}, pictures, options.output, dropped, data=source.name)
    print(
        f"The report is in {options.output}; faces/likely_wrong_labels.csv lists labels worth a second look."
    )
