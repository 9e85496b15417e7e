"""Always runs: says which configuration this is, and fingerprints code and outside data."""

from pathlib import Path

from mien.errors import exit_on_error
from mien.files import write_text
from mien.project.configuration import check_params
from mien.project.fingerprints import FOLDER, stage_fingerprints
from mien.project.workspace import load_params

with exit_on_error():
    print(check_params(Path()))
    for stage, fingerprint in stage_fingerprints(load_params()).items():
        write_text(FOLDER / stage, fingerprint + "\n")
