"""The MLflow store: SQLite in the project, or whatever `MLFLOW_TRACKING_URI` names."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import LifecycleStage
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from mien.errors import MienError

_SQLITE = "sqlite:///"


class Store:
    def __init__(self, home: Path) -> None:
        self.uri = (
            os.environ.get("MLFLOW_TRACKING_URI") or _SQLITE + (home / "mlflow.db").as_posix()
        )
        self.database = None
        if self.uri.startswith(_SQLITE):
            # Anchored, because a queued experiment runs in a copy that is deleted afterwards.
            self.database = home / self.uri.removeprefix(_SQLITE)
            self.uri = _SQLITE + self.database.as_posix()
        # MLflow's own retries keep a dead server's client waiting for minutes.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "30")
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        for chatty in ("mlflow", "alembic"):
            logging.getLogger(chatty).setLevel(logging.WARNING)

    @contextmanager
    def client(self) -> Iterator[MlflowClient]:
        """A client. The lock keeps two processes from creating the database, or a run, at once."""
        try:
            with FileLock(f"{self.database}.lock") if self.database else nullcontext():
                yield MlflowClient(self.uri)
        except (MlflowException, SQLAlchemyError) as error:
            text = (
                f"The MLflow store at {self.uri} cannot be used: {str(error).splitlines()[0][:300]}"
            )
            raise MienError(re.sub(r"://[^/\s]*@", "://", text)) from None

    def experiment_id(self, client: MlflowClient, name: str) -> str:
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            location = (self.database.parent / "mlartifacts").as_uri() if self.database else None
            try:
                return str(client.create_experiment(name, location))
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # a colleague was quicker
                    raise
                return self.experiment_id(client, name)
        if experiment.lifecycle_stage == LifecycleStage.DELETED:
            # Its name stays taken. Set it aside, so that its runs stay deleted.
            client.restore_experiment(experiment.experiment_id)
            client.rename_experiment(
                experiment.experiment_id, f"{name} (deleted {experiment.experiment_id})"
            )
            client.delete_experiment(experiment.experiment_id)
            return self.experiment_id(client, name)
        return str(experiment.experiment_id)
