"""Running many experiments through DVC's queue."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mien.errors import MienError
from mien.parallel import core_count
from mien.project.configuration import compose_params
from mien.project.fingerprints import experiment_key, stage_fingerprints
from mien.project.workspace import home, read_yaml
from mien.runs.reading import FinishedRun, find_finished
from mien.runs.store import Store
from mien.settings import run_name


def plan(name: str, overrides: Sequence[str], seeds: Sequence[int] | None) -> list[list[str]]:
    """The overrides of each experiment in a study."""
    if name == "folds":
        folds = compose_params(Path(), overrides)["split"]["folds"] or 5
        members = [[f"split.folds={folds}", f"split.fold={fold}"] for fold in range(folds)]
    elif Path("studies", f"{name}.yaml").is_file():
        members = read_yaml(Path("studies", f"{name}.yaml"))["experiments"]
    else:
        known = [*sorted(path.stem for path in Path("studies").glob("*.yaml")), "folds"]
        raise MienError(f"There is no study {name!r}. Choose from {', '.join(known)}.")
    seedings = [[f"seed={seed}"] for seed in seeds] if seeds else [[]]
    return [[*member, *overrides, *seeding] for seeding in seedings for member in members]


def run_study(experiments: list[list[str]], jobs: int) -> list[FinishedRun]:
    """Run those that MLflow does not hold yet. Whether all did finish is asked of MLflow too,
    because DVC's queue reports success even when an experiment fails."""
    store = Store(home())
    composed = [compose_params(Path(), overrides) for overrides in experiments]

    def finished(params: dict[str, Any]) -> FinishedRun | None:
        key = experiment_key(params, stage_fingerprints(params))
        return find_finished(store, params["tracking"]["experiment"], key)

    queued = 0
    for overrides, params in zip(experiments, composed, strict=True):
        if finished(params):
            print(f"Finished already: {run_name(params)}")
        else:
            _dvc(
                "exp",
                "run",
                "--queue",
                *(word for override in overrides for word in ("-S", override)),
            )
            queued += 1
    if queued:
        jobs = min(jobs, queued)
        # Trainings that each took every core would spend their time waiting for each other.
        share = {"OMP_NUM_THREADS": str(max(core_count() // jobs, 1))} if jobs > 1 else {}
        _dvc("exp", "run", "--run-all", "--jobs", str(jobs), **share)
    runs = [finished(params) for params in composed]
    if failed := [run_name(params) for params, run in zip(composed, runs, strict=True) if not run]:
        raise MienError(
            f"{len(failed)} of {len(runs)} experiments failed: {'; '.join(failed)}\n"
            "`dvc queue status` lists them, and `dvc queue logs NAME` says why."
        )
    return list(filter(None, runs))


def _dvc(*arguments: str, **environment: str) -> None:
    command = [sys.executable, "-m", "dvc", *arguments]
    if subprocess.run(command, env=environment | os.environ, check=False).returncode:
        raise MienError(f"`dvc {' '.join(arguments)}` failed.")
