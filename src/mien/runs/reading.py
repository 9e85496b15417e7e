"""Finished runs, read back from MLflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Run

from mien.errors import MienError
from mien.evaluation.predictions import Predictions
from mien.files import read_json
from mien.runs.recording import FINISHED_TAG
from mien.runs.store import Store


@dataclass(frozen=True)
class FinishedRun:
    id: str
    name: str
    params: dict[str, str]
    metrics: dict[str, Any]
    history: list[dict[str, float]]
    predictions: Predictions
    mistakes: bytes | None = None
    """A PNG that shows faces."""

    @property
    def split(self) -> str:
        return "test" if "test" in self.metrics else "validation"

    @property
    def figures(self) -> dict[str, Any]:
        return dict(self.metrics[self.split])


def find_finished(store: Store, experiment: str, key: str) -> FinishedRun | None:
    with store.client() as client:
        runs = _search(client, experiment, f"= '{key}'")
        return _read(client, runs[-1], faces=False) if runs else None


def read_runs(
    store: Store, experiment: str, wanted: Sequence[str], faces: bool
) -> list[FinishedRun]:
    """Those whose id starts with, or whose name contains, one of `wanted`; all if it is empty."""
    with store.client() as client:
        runs = _search(client, experiment, "!= ''")
        if not runs:
            raise MienError(f"The MLflow experiment {experiment!r} has no finished runs.")
        chosen: dict[str, Run] = {}
        for word in wanted or [""]:
            by_id = [run for run in runs if len(word) >= 6 and run.info.run_id.startswith(word)]
            matches = by_id or [run for run in runs if word in run.info.run_name]
            if not matches:
                raise MienError(
                    f"No run matches {word!r}. There are: {'; '.join(run.info.run_name for run in runs)}"
                )
            chosen |= {run.info.run_id: run for run in matches}
        return [_read(client, run, faces) for run in chosen.values()]


def _search(client: MlflowClient, experiment: str, condition: str) -> list[Run]:
    found = client.get_experiment_by_name(experiment)
    query = f"tags.`{FINISHED_TAG}` {condition}"
    return (
        list(
            client.search_runs(
                [found.experiment_id], query, max_results=5000, order_by=["start_time"]
            )
        )
        if found
        else []
    )


def _read(client: MlflowClient, run: Run, faces: bool) -> FinishedRun:
    run_id = run.info.run_id
    with TemporaryDirectory() as folder:

        def artifact(name: str) -> Path:
            return Path(client.download_artifacts(run_id, name, folder))

        has_faces = faces and client.list_artifacts(run_id, "faces")
        return FinishedRun(
            run_id,
            run.info.run_name,
            run.data.params,
            read_json(artifact("metrics.json")),
            read_json(artifact("run.json"))["history"],
            Predictions.load(artifact("predictions.npz")),
            artifact("faces/mistakes.png").read_bytes() if has_faces else None,
        )
