"""Where a stage finds things. Stages run in the project's root, or in DVC's copy of it."""

import os
import subprocess
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf

from mien.datasets.sources import sources_of
from mien.errors import MienError


def home() -> Path:
    """The project itself, also while a queued experiment runs in a copy."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def raw_folder() -> Path:
    return home() / "data" / "raw"


def resume_file(key: str) -> Path:
    """Outside DVC's outputs, which are deleted when their stage starts again."""
    return home() / ".resume" / f"{key}.ckpt"


def read_yaml(path: Path) -> dict[str, Any]:
    # OmegaConf, because PyYAML reads 7e-4 as text.
    try:
        return cast(dict[str, Any], OmegaConf.to_container(OmegaConf.load(path)))
    except FileNotFoundError:
        raise MienError(f"There is no {path} here. Run this in a project's root folder.") from None


def load_params() -> dict[str, Any]:
    return read_yaml(Path("params.yaml"))


def source_locations(params: dict[str, Any]) -> dict[str, Path]:
    sources = sources_of(params["data"]["sources"])
    return {source.name: source.location(raw_folder(), Path("data/download")) for source in sources}


def current_commit() -> str:
    def git(*arguments: str) -> str:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)
        return done.stdout.strip() if done.returncode == 0 else ""

    commit = os.environ.get("DVC_EXP_BASELINE_REV") or git("rev-parse", "HEAD")
    edited = commit and git("diff", "--name-only", commit, "--", "src", "pipeline", "conf")
    return commit + ("-dirty" if edited else "")
