"""`mien compare`"""

from argparse import Namespace

from mien.errors import MienError
from mien.files import write_text
from mien.project.workspace import home
from mien.runs.comparison import named_apart, tables
from mien.runs.page import render_page
from mien.runs.reading import read_runs
from mien.runs.store import Store


def run(options: Namespace) -> None:
    store = Store(home())
    if store.database and not store.database.exists():
        raise MienError(
            f"There are no runs in {store.database}. Run this in a project, or set MLFLOW_TRACKING_URI."
        )
    if options.output.suffix.lower() not in (".html", ".htm"):
        raise MienError("--output names the .html file; the Markdown is written beside it.")
    runs = named_apart(read_runs(store, options.experiment, options.runs, options.faces))
    markdown = "\n".join(table.to_markdown() for table in tables(runs))
    write_text(options.output, render_page(runs))
    write_text(options.output.with_suffix(".md"), markdown)
    print(f"{markdown}\nWrote {options.output} and {options.output.with_suffix('.md')}.")
