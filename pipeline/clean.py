"""Reads every source, drops blank and broken pictures, and lists them."""

from pathlib import Path

from mien.datasets.clean import clean, report_dropped
from mien.datasets.sources import sources_of
from mien.errors import exit_on_error
from mien.project.workspace import load_params, source_locations

with exit_on_error():
    params = load_params()
    faces, pictures, dropped = clean(
        sources_of(params["data"]["sources"]), source_locations(params)
    )
    faces.save(Path("data/clean/faces.npz"))
    pictures.save(Path("data/clean/pictures.npz"))
    print(f"{len(faces):,} pictures kept; {report_dropped(dropped, Path('data/clean/report.csv'))}")
