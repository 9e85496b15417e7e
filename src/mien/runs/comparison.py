"""The tables that compare runs, and their Markdown form."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from mien.evaluation.intervals import paired_p_value
from mien.runs.reading import FinishedRun


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    rows: list[dict[str, str]]

    def to_markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return (
                "| "
                + " | ".join(
                    re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(cell.split())) for cell in cells
                )
                + " |\n"
            )

        header = list(self.rows[0])
        body = "".join(line(list(row.values())) for row in self.rows)
        return f"## {self.title}\n\n{self.note}\n\n{line(header)}{'|---' * len(header)}|\n{body}"


def named_apart(runs: Sequence[FinishedRun]) -> list[FinishedRun]:
    counts = Counter(run.name for run in runs)
    return [
        run if counts[run.name] == 1 else replace(run, name=f"{run.name} ({run.id[:6]})")
        for run in runs
    ]


def tables(runs: Sequence[FinishedRun]) -> list[Table]:
    return [table for table in (_results(runs), _differences(runs), _recall(runs)) if table.rows]


def _results(runs: Sequence[FinishedRun]) -> Table:
    rows = []
    for run in runs:
        figures, budget, model = run.figures, run.metrics["training"], run.metrics["model"]
        paper, full_length = (
            run.params.get("paper.accuracy"),
            int(run.params.get("paper.epochs", 0)),
        )
        short = (
            f" (short: the recipe has {full_length})"
            if int(run.params["trainer.epochs"]) < full_length
            else ""
        )
        scratch = " from scratch" if run.params.get("model.network.pretrained") == "False" else ""
        rows.append(
            {
                "Run": run.name,
                "Paper": f"{float(paper):.1%}" if paper not in (None, "None") else "",
                "Accuracy": f"{figures['accuracy']:.1%}",
                "95% interval": f"{figures['accuracy_low']:.1%} to {figures['accuracy_high']:.1%}",
                "Leak-free": f"{figures['leak_free_accuracy']:.1%}"
                if figures["leak_free_count"]
                else "all leaked",
                "Faces": f"{figures['count']:,} {run.split}, {figures['leak_free_count']:,} leak-free",
                "Budget": f"{budget['epochs']} epochs{scratch}{short}, "
                f"{budget['seconds'] / 60:.1f} min on {budget['hardware']}",
                "Parameters": f"{model['parameters']:,}",
                "Faces/s": f"{run.metrics['speed']['faces_per_second']:,}",
                "Views averaged": str(model["views"]),
            }
        )
    return Table(
        "Results",
        "Figures come from each run's exported file. A short run is not a reproduction.",
        rows,
    )


def _differences(runs: Sequence[FinishedRun]) -> Table:
    by_test_set = defaultdict(list)
    for run in runs:
        by_test_set[run.predictions.test_set].append(run)
    tests = []
    for members in by_test_set.values():
        for first, second in combinations(members, 2):
            fair = ~(first.predictions.leaked | second.predictions.leaked)
            if fair.any():
                ours, theirs = first.predictions.correct[fair], second.predictions.correct[fair]
                p = paired_p_value(ours, theirs, first.predictions.people[fair])
                lead = float(ours.mean() - theirs.mean())
                tests.append(
                    (
                        p,
                        abs(lead),
                        *((first.name, second.name) if lead >= 0 else (second.name, first.name)),
                    )
                )
    rows, adjusted = [], 0.0
    for rank, (p, lead, ahead, behind) in enumerate(sorted(tests)):
        adjusted = min(max(adjusted, p * (len(tests) - rank)), 1.0)
        verdict = "real" if adjusted < 0.05 else "within noise"
        rows.append(
            {
                "Ahead": ahead,
                "Behind": behind,
                "Points": f"{100 * lead:.1f}",
                "p": f"{adjusted:.2g}",
                "Difference": verdict,
            }
        )
    note = (
        "Only runs that share a test set are paired, on the faces that leak into neither. The test is "
        "McNemar's (by person, where people are known), with Holm's correction for the number of pairs. "
        "It speaks of these trained models; another seed gives another model."
    )
    return Table("Is the difference real?", note, rows)


def _recall(runs: Sequence[FinishedRun]) -> Table:
    classes = dict.fromkeys(name for run in runs for name in run.figures["classes"])
    rows = [
        {"Run": run.name}
        | dict.fromkeys(classes, "")
        | {name: f"{each['recall']:.0%}" for name, each in run.figures["classes"].items()}
        for run in runs
    ]
    return Table(
        "Recall per class", "The share of each class's faces that were named rightly.", rows
    )
