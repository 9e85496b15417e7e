"""`mien init`"""

import shlex
from argparse import Namespace

from mien.project.scaffold import create_project


def run(options: Namespace) -> None:
    notes = create_project(options.folder, options.data, options.cropped, options.experiment)
    steps = [
        f"cd {shlex.quote(str(options.folder))}",
        "dvc repro",
        "mien predict PHOTO --model data/export/model.onnx",
    ]
    print(
        *notes,
        f"Made a project in {options.folder}. Next:",
        *(f"  {step}" for step in steps),
        sep="\n",
    )
