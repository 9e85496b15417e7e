"""Gathers each source's files, checked and unpacked."""

from pathlib import Path

from mien.datasets.drawn import write_drawn_table
from mien.datasets.sources import sources_of
from mien.errors import exit_on_error
from mien.files import write_json
from mien.project.workspace import load_params, raw_folder

with exit_on_error():
    output = Path("data/download")
    sources = sources_of(load_params()["data"]["sources"])
    for source in sources:
        source.gather(raw_folder(), output)
        if source.drawn:
            print(
                "DEMONSTRATION: these faces are drawn, so the figures say nothing about real ones."
            )
            write_drawn_table(output / source.name / "drawn.csv", source.drawn)
    write_json(output / "sources.json", [source.name for source in sources])
