"""One MLflow run for each experiment, whichever of its stages ran or came from DVC's cache."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run

from mien.errors import MienError
from mien.files import digest_of
from mien.runs.store import Store
from mien.settings import flatten, run_name, settings_digest

FINISHED_TAG = "mien.finished"
_KEY_TAG = "mien.key"
History = Sequence[Mapping[str, float]]


class Recorder:
    """Finds its run by a hash of settings, data and code, so no run id can go stale."""

    def __init__(self, store: Store, params: Mapping[str, Any], origin: Mapping[str, str]) -> None:
        self.store, self.params, self.origin = store, params, origin
        self._key = digest_of(settings_digest(params), origin["training"])
        self._logged_epochs: int | None = None
        self._is_reachable = True

    @contextmanager
    def training(self) -> Iterator[None]:
        """Show the run while it trains, and mark it if training does not finish."""
        self._try(lambda client, run: client.update_run(run.info.run_id, "RUNNING"))
        try:
            yield
        except BaseException as error:
            status = "FAILED" if isinstance(error, Exception) else "KILLED"
            self._try(lambda client, run: client.set_terminated(run.info.run_id, status))
            raise

    def log_progress(self, history: History) -> None:
        self._try(lambda client, run: self._log_curves(client, run, history))

    def finish(
        self,
        experiment_key: str,
        history: History,
        metrics: Mapping[str, Any],
        files: Mapping[Path, str | None],
        faces: Sequence[Path],
    ) -> str:
        """Log everything, and return the run's name. `files` maps each to its folder in the run."""
        with self.store.client() as client:
            run = self._open(client)
            run_id = run.info.run_id
            self._log_curves(client, run, history)
            figures = flatten(metrics)
            numbers = {
                name: value for name, value in figures.items() if type(value) in (int, float)
            }
            client.log_batch(run_id, [_metric(name, value, 0) for name, value in numbers.items()])
            stays_here = self.store.database is not None and run.info.artifact_uri.startswith(
                ("file:", "/")
            )
            shown = faces if stays_here or self.params["tracking"]["upload_faces"] else []
            for path, folder in {**files, **dict.fromkeys(shown, "faces")}.items():
                client.log_artifact(run_id, str(path), folder)
            client.set_tag(run_id, FINISHED_TAG, experiment_key)
            client.set_terminated(run_id)
        return str(run.info.run_name)

    def _try(self, action: Callable[[MlflowClient, Run], object]) -> None:
        """Training is never held up by a store that has stopped answering."""
        try:
            if self._is_reachable:
                with self.store.client() as client:
                    action(client, self._open(client))
        except (MienError, OSError) as error:
            self._is_reachable = False
            print(
                f"{error}\nTraining goes on, and the record stage will log all of it.",
                file=sys.stderr,
            )

    def _open(self, client: MlflowClient) -> Run:
        experiment = self.store.experiment_id(client, self.params["tracking"]["experiment"])
        found: list[Run] = client.search_runs(
            [experiment], f"tags.`{_KEY_TAG}` = '{self._key}'", max_results=1
        )
        if found:
            run = found[0]
        else:
            tags = {
                _KEY_TAG: self._key,
                "mlflow.source.git.commit": self.origin["commit"].removesuffix("-dirty"),
                "mlflow.source.name": "dvc",
                "dvc.experiment": os.environ.get("DVC_EXP_NAME", ""),
                **{f"mien.{name}": value for name, value in self.origin.items()},
            }
            run = client.create_run(experiment, tags=tags, run_name=run_name(self.params))
        if not run.data.params:
            settings = flatten(
                {name: value for name, value in self.params.items() if name != "generated"}
            )
            client.log_batch(
                run.info.run_id,
                params=[Param(_as_key(name), str(value)) for name, value in settings.items()],
            )
        return run

    def _log_curves(self, client: MlflowClient, run: Run, history: History) -> None:
        if self._logged_epochs is None:
            self._logged_epochs = len(client.get_metric_history(run.info.run_id, "epoch"))
        rows = history[self._logged_epochs :]
        client.log_batch(
            run.info.run_id,
            [_metric(*item, int(row["epoch"])) for row in rows for item in row.items()],
        )
        self._logged_epochs = max(len(history), self._logged_epochs)


def _metric(name: str, value: float, step: int) -> Metric:
    return Metric(_as_key(name), value, int(1000 * time.time()), step)


def _as_key(name: str) -> str:
    """Class and source names are the user's, and MLflow takes few characters in a key."""
    plain = (
        name.count("/") <= 1 and not name.startswith("/") and "./" not in name and "/." not in name
    )
    return re.sub(r"[^\w\-. /]" if plain else r"[^\w\-. ]", "_", name)[:250]
