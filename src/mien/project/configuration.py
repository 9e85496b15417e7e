"""Keeping params.yaml true to conf/. DVC composes it under `dvc exp run`, but not under `dvc repro`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from mien.errors import MienError
from mien.files import digest_of, read_json, walk_files, write_json, write_text
from mien.project.workspace import read_yaml
from mien.settings import flatten, run_name, target_name

_SHOWN = 8


def compose_params(root: Path, overrides: Sequence[str] = ()) -> dict[str, Any]:
    try:
        with initialize_config_dir(str((root / "conf").resolve()), version_base=None):
            composed = compose("config", list(overrides))
        return cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True))
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise MienError(f"conf/ cannot be composed: {error}") from error


def write_params(root: Path, overrides: Sequence[str] = ()) -> None:
    """Write params.yaml as `dvc exp run` would, without running anything."""
    params = compose_params(root, overrides)
    write_text(root / "params.yaml", OmegaConf.to_yaml(params))
    write_json(root / "conf.lock", _stamp(root, params))


def check_params(root: Path) -> str:
    """Describe the configuration, or stop if an edit to conf/ or params.yaml would be lost.

    conf.lock remembers the two as they were last composed, which tells `-S` from an edit.
    """
    params = read_yaml(root / "params.yaml")
    differences = _differences(params, compose_params(root))
    stamp, lock = _stamp(root, params), root / "conf.lock"
    composed = read_json(lock) if lock.exists() else {}
    if differences and composed != stamp and "DVC_EXP_NAME" not in os.environ:
        edited = " and ".join(name for name in stamp if composed.get(name) != stamp[name])
        raise MienError(
            f"{edited} changed since params.yaml was generated from conf/, and `dvc repro` does not "
            f"compose.{differences}\nMake the change in conf/ and run `dvc exp run`, or give it as "
            "`dvc exp run -S key=value`. `mien configure` rewrites params.yaml without running."
        )
    write_json(lock, stamp)
    summary = (
        f"Configuration: {run_name(params)} (model {params['model']['name']}, optimizer "
        f"{target_name(params['optimizer'])}, balance {target_name(params['balance'])})."
    )
    if not differences:
        return f"{summary} These are the defaults in conf/."
    return f"{summary}\nThis is an experiment; a bare `dvc exp run` returns to the defaults.{differences}"


def _stamp(root: Path, params: dict[str, Any]) -> dict[str, str]:
    files = {
        path.relative_to(root).as_posix(): path.read_text("utf-8")
        for path in walk_files(root / "conf")
        if path.suffix == ".yaml"
    }
    return {"conf/": digest_of(files), "params.yaml": digest_of(flatten(params))}


def _differences(params: dict[str, Any], defaults: dict[str, Any]) -> str:
    ours, theirs = flatten(params), flatten(defaults)
    lines = [
        f"\n  {name}: {ours.get(name, 'absent')!s:.60} in params.yaml, {theirs.get(name, 'absent')!s:.60} in conf/"
        for name in ours | theirs
        if ours.get(name, ...) != theirs.get(name, ...)
    ]
    return "".join(lines[:_SHOWN]) + (
        f"\n  and {len(lines) - _SHOWN} more" if lines[_SHOWN:] else ""
    )
