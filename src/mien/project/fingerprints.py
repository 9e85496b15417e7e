"""Hashes of what DVC cannot see: the code that a stage imports, and files outside the project."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import mien
from mien.datasets.sources import sources_of
from mien.files import digest_of, file_digest, walk_files
from mien.inference.locations import locate_models, locate_weights
from mien.project.workspace import home, raw_folder, read_yaml
from mien.settings import flatten, settings_digest

FOLDER = Path("data/fingerprints")
# A tenth of the time that parsing takes. A false match in a string only names a file that is absent.
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.+)|import (.+))", re.MULTILINE)


def stage_fingerprints(params: Mapping[str, Any]) -> dict[str, str]:
    """For each stage in dvc.yaml, a hash of every module that it reaches and of its outside inputs."""
    prints = {}
    for name, stage in read_yaml(Path("dvc.yaml"))["stages"].items():
        sections = tuple(
            f"{section}." for section in stage.get("params", []) if isinstance(section, str)
        )
        targets = [
            value.rpartition(".")[0]
            for key, value in flatten(params).items()
            if key.startswith(sections) and key.endswith("._target_")
        ]
        prints[name] = module_digests([f"pipeline.{name}", *targets])
    for source in sources_of(params["data"]["sources"]):
        if source.path:
            outside = _data_digest(source.original(raw_folder()).resolve())
            prints["download"][source.name] = prints["clean"][source.name] = outside
    if parent := params["trainer"]["start_from"]:
        prints["train"]["start_from"] = file_digest(locate_weights(parent, home()))
    for stage, section, key in (("train", "trainer", "teachers"), ("export", "export", "ensemble")):
        for number, path in enumerate(locate_models(params[section].get(key, ()), home())):
            prints[stage][f"{key} {number}"] = file_digest(path)
    prints["record"]["store"] = digest_of(os.environ.get("MLFLOW_TRACKING_URI", ""))
    return {stage: digest_of(parts) for stage, parts in prints.items()}


def experiment_key(params: Mapping[str, Any], fingerprints: Mapping[str, str]) -> str:
    """Equal for experiments with the same settings, data and code, and known before they run."""
    results = {
        stage: value for stage, value in fingerprints.items() if stage not in ("check", "record")
    }
    return digest_of(settings_digest(params), results)


def stored_fingerprints() -> dict[str, str]:
    """As the check stage last wrote them."""
    return {path.name: path.read_text().strip() for path in FOLDER.iterdir()}


def module_digests(modules: Iterable[str]) -> dict[str, str]:
    """The modules, and all of mien's and the project's own that they import."""
    digests: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in digests and (found := _read_module(module)):
            digests[module], imports = found
            waiting += imports
    return dict(sorted(digests.items()))


@cache
def _read_module(module: str) -> tuple[str, list[str]] | None:
    base = Path(mien.__file__).parent.parent if module.startswith("mien.") else Path.cwd()
    path = base / f"{module.replace('.', '/')}.py"
    if module.startswith(".") or not path.is_file():
        return None
    text = path.read_text("utf-8")
    imports = []
    for package, names, plain in _IMPORT.findall(text):
        if package.startswith("."):
            climb = len(package) - len(package.lstrip("."))
            package = ".".join([*module.split(".")[:-climb], *filter(None, [package[climb:]])])
        imports += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
        imports += re.findall(r"[\w.]+", plain)
    return digest_of(text), imports


def _data_digest(path: Path) -> str:
    """Names, sizes and times. A mere touch costs a rerun of `clean`, whose output then stops it."""
    files = list(walk_files(path)) if path.is_dir() else [path]
    if tables := [file for file in files if file.suffix.lower() in (".csv", ".tsv")]:
        from mien.datasets.readers import (
            label_table,
        )  # loads OpenCV, which an idle run seldom needs

        for listing in filter(None, map(label_table.read, tables)):
            files += [listing.root / entry.id for entry in listing.entries if entry.id]
    return digest_of([(os.path.relpath(file, path), _state(file)) for file in files])


def _state(file: Path) -> tuple[int, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
