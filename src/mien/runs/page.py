"""The comparison as one HTML file that needs nothing else."""

import base64
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import jinja2
from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

from mien.evaluation.plots import chart, plot_bars
from mien.runs.comparison import tables
from mien.runs.reading import FinishedRun


def render_page(runs: Sequence[FinishedRun]) -> str:
    with TemporaryDirectory() as folder:
        paths = {
            title: Path(folder, f"{number}.png")
            for number, title in enumerate(("Recall per class", "Curves", "Accuracy against speed"))
        }
        recall = {
            run.name: {name: each["recall"] for name, each in run.figures["classes"].items()}
            for run in runs
        }
        plot_bars(paths["Recall per class"], recall, "")
        _plot_curves(paths["Curves"], runs)
        _plot_speed(paths["Accuracy against speed"], runs)
        pictures = {title: path.read_bytes() for title, path in paths.items()}
    pictures |= {f"Worst mistakes of {run.name}": run.mistakes for run in runs if run.mistakes}
    template: jinja2.Template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    return template.render(
        tables=tables(runs),
        pictures={title: base64.b64encode(png).decode() for title, png in pictures.items()},
    )


def _plot_curves(path: Path, runs: Sequence[FinishedRun]) -> None:
    with chart(path, columns=2, size=(6, 4)) as panels:
        for axes, name in zip(panels, ("accuracy", "loss"), strict=True):
            for run in runs:
                axes.plot(
                    *zip(
                        *((row["epoch"], row[f"validation/{name}"]) for row in run.history),
                        strict=True,
                    ),
                    ".-",
                    label=run.name,
                )
            axes.set(xlabel="epoch", ylabel=f"leak-free validation {name}")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        panels[1].legend(loc="upper left", bbox_to_anchor=(1, 1))


def _plot_speed(path: Path, runs: Sequence[FinishedRun]) -> None:
    with chart(path, size=(10, 4)) as (axes,):
        for run in runs:
            accuracy, low, high = (
                run.figures[name] for name in ("accuracy", "accuracy_low", "accuracy_high")
            )
            reach = [[max(accuracy - low, 0)], [max(high - accuracy, 0)]]
            axes.errorbar(
                run.metrics["speed"]["faces_per_second"],
                accuracy,
                reach,
                fmt="o",
                capsize=3,
                label=run.name,
            )
        axes.set(xscale="log", xlabel="faces a second", ylabel="accuracy, with its 95% interval")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        for setter in (axes.xaxis.set_major_formatter, axes.xaxis.set_minor_formatter):
            setter(LogFormatter(labelOnlyBase=False))  # the default writes math text, which is off
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
