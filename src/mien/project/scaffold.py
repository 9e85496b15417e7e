"""A new git and DVC project, made from the files that mien's own repository runs."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from omegaconf import OmegaConf

import mien
from mien.datasets.readers.layouts import read_any
from mien.datasets.sources import gathered
from mien.errors import MienError
from mien.faces.detectors import load_detector
from mien.files import is_litter, write_text
from mien.project.configuration import write_params

TEMPLATE = (
    "conf",
    "pipeline",
    "studies",
    "dvc.yaml",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    "data/README.md",
)
SMALL_SET = 10_000
"""Below this many pictures, a project starts from the bundled model instead of from scratch."""


def create_project(
    folder: Path,
    data: Sequence[Path] = (),
    cropped: bool | None = None,
    experiment: str | None = None,
) -> list[str]:
    """Make the project, and return what the user should know about it."""
    package = Path(mien.__file__).parent
    template = package / "template" if (package / "template").is_dir() else package.parent.parent
    names = _source_names(data)
    # Linked from an ignored folder, so that no path of this machine reaches a commit.
    links = {
        folder / "data" / "raw" / (name + "".join(path.suffixes) * path.is_file()): path.resolve()
        for name, path in zip(names, data, strict=True)
    }
    _check_room(folder, template, links, experiment)
    choices, notes = _choose(data, cropped)
    if experiment:
        choices["experiment"] = experiment

    for name in TEMPLATE:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (template / name).is_dir():
            shutil.copytree(
                template / name,
                folder / name,
                ignore=lambda _, names: list(filter(is_litter, names)),
            )
        else:
            shutil.copyfile(template / name, folder / name)
    for link, target in links.items():
        link.parent.mkdir(exist_ok=True)
        if link.resolve() != target:
            link.symlink_to(target, target.is_dir())
    if data:
        sources: dict[str, object] = {
            name: {"path": link.name, "cropped": cropped, "rename": {}}
            for name, link in zip(names, links, strict=True)
        }
        own = OmegaConf.to_yaml({"name": "+".join(names), "sources": sources})
        write_text(
            folder / "conf/data/own.yaml",
            "# Each path lies within data/raw or $MIEN_DATA_DIR.\n" + own,
        )
    config = (folder / "conf/config.yaml").read_text("utf-8")
    for group, option in choices.items():
        config = re.sub(rf"(?m)^(  - {group}: )\w+", rf"\g<1>{option}", config)
    write_text(folder / "conf/config.yaml", config)
    write_params(folder)
    return notes + _start_git(folder)


def _source_names(data: Sequence[Path]) -> list[str]:
    names = [re.sub(r"\W+", "_", path.resolve().name.partition(".")[0]) or "data" for path in data]
    return [
        name if names.count(name) == 1 else f"{name}_{number}"
        for number, name in enumerate(names, start=1)
    ]


def _check_room(
    folder: Path, template: Path, links: dict[Path, Path], experiment: str | None
) -> None:
    wanted = [
        folder / name for name in (*TEMPLATE, "params.yaml", "conf.lock", "dvc.lock", "reports")
    ]
    # Stages delete their own output folders, so none may exist yet.
    stages = [script.stem for script in (template / "pipeline").glob("*.py")]
    wanted += [folder / "data" / name for name in (*stages, "fingerprints")]
    wanted += [link for link, target in links.items() if link.resolve() != target]
    if taken := [str(path) for path in wanted if os.path.lexists(path)]:
        raise MienError(f"Nothing was written, because these exist already: {', '.join(taken)}")
    if experiment and not (template / "conf/experiment" / f"{experiment}.yaml").is_file():
        raise MienError(f"There is no experiment called {experiment!r}.")
    if not shutil.which("git"):
        raise MienError("A project needs git, which is not installed.")
    for target in links.values():
        if folder.resolve().is_relative_to(target):
            raise MienError(
                f"The project cannot lie inside its data, {target}. Choose a folder beside it."
            )


def _choose(data: Sequence[Path], cropped: bool | None) -> tuple[dict[str, str], list[str]]:
    if not data:
        return {}, []
    count, has_photos = 0, False
    for path in data:
        with gathered(path) as location:
            listing = read_any(location)
        count += len(listing.entries)
        has_photos |= not (cropped or listing.cropped)
    choices = {"data": "own"}
    notes = [f"Found {count:,} labelled pictures."]
    if has_photos:
        choices["preprocess"] = load_detector("auto").name.replace("-", "_")
    if count < SMALL_SET:
        choices["model"] = "finetune"
        notes.append("That is a small set, so training starts from the bundled ferplus model.")
    return choices, notes


def _start_git(folder: Path) -> list[str]:
    def git(*arguments: str) -> bool:
        return (
            subprocess.run(
                ["git", *arguments], cwd=folder, capture_output=True, check=False
            ).returncode
            == 0
        )

    if (folder / ".git").exists():
        return ["The folder was a git repository already, so nothing was committed."]
    # Only the project's own files: the folder may also hold the user's photos.
    if not (git("init") and git("add", "--", *TEMPLATE, "params.yaml", "conf.lock")):
        raise MienError(f"git could not make a repository in {folder}.")
    if git("commit", "--message", "Start a mien project"):
        return []
    return [
        "git could not commit; it may need user.name and user.email. `dvc exp run` needs a first commit."
    ]
