"""The command line's grammar. A command's code is imported only when it runs."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import mien
from mien.errors import MienError, exit_on_error
from mien.inference.locations import BUNDLED, DEFAULT_MODEL
from mien.shutdown import skip_last_collection

_BASE_COMMANDS = ("predict", "live", "serve")


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    logging.basicConfig(format="mien: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    with exit_on_error():
        if options.command not in _BASE_COMMANDS and not find_spec("dvc"):
            raise MienError(
                f'`mien {options.command}` needs the training extra: pip install ".[train]" in mien\'s folder.'
            )
        try:
            sys.exit(_load(options.command).run(options))
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _load(command: str) -> ModuleType:
    # Libraries' objects stay to the end, and searching them for garbage costs a third of the start.
    gc.disable()
    try:
        return import_module(f"mien.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(skip_last_collection)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mien", description=mien.__doc__)
    parser.add_argument("--version", action="version", version=f"mien {mien.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> Any:
        return commands.add_parser(name, help=summary, description=summary).add_argument

    add = command("predict", "name the expressions in pictures, folders and videos")
    add("paths", nargs="+", type=Path, metavar="PATH")
    _recognizer_options(add)
    add("--cropped", action="store_true", help="each picture shows just one face")
    add(
        "--format",
        choices=("table", "jsonl", "csv"),
        help="default: by --output's suffix, or table",
    )
    add("--output", "-o", type=Path, metavar="FILE", help="write the records here")
    add("--annotate", type=Path, metavar="DIR", help="write annotated copies and timelines here")
    _smoothing_option(add)

    add = command("live", "show expressions from a camera, a stream or a file as they happen")
    add("source", nargs="?", default="0", help="a camera number (default: 0), an address or a file")
    _recognizer_options(add)
    _smoothing_option(add)
    add("--no-denoise", dest="denoise", action="store_false", help="skip the 3×3 Gaussian blur")
    add(
        "--gate",
        type=float,
        metavar="LEVELS",
        help="skip faces that changed less than this (default: 3)",
    )
    add("--no-window", dest="window", action="store_false", help="print JSON lines instead")

    add = command("serve", "run the web page and the JSON API")
    _recognizer_options(add)
    add("--host", default="127.0.0.1", help="default: this machine only")
    add("--port", type=int, default=8000)

    add = command("evaluate", "score a model on labelled pictures")
    add(
        "data",
        type=Path,
        metavar="DATA",
        help="class folders, a CSV, a known data set, or an archive",
    )
    _model_option(add)
    _cropped_option(add)
    add(
        "--split",
        choices=("train", "validation", "test", "all"),
        help="default: test if there is one, else all",
    )
    add("--output", "-o", type=Path, default=Path("mien-report"), metavar="DIR")

    add = command("init", "make a project that trains on your own pictures")
    add("folder", type=Path, metavar="DIR")
    add(
        "--data",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="repeat it to merge sources",
    )
    _cropped_option(add)
    add("--experiment", metavar="NAME", help="one of conf/experiment, to be the project's default")

    add = command("configure", "rewrite params.yaml from conf/, without running anything")
    add("overrides", nargs="*", metavar="KEY=VALUE")

    add = command(
        "study", "run a set of experiments through DVC's queue, skipping the finished ones"
    )
    add("name", metavar="NAME", help="a file in studies/, or `folds` for cross-validation")
    add("--set-param", "-S", dest="overrides", action="append", default=[], metavar="KEY=VALUE")
    add("--seeds", type=int, nargs="+", metavar="SEED")
    add("--jobs", type=int, default=1, help="experiments at a time")

    add = command("compare", "compare MLflow runs in one HTML page and a Markdown table")
    add("runs", nargs="*", metavar="RUN", help="run ids, or parts of run names (default: all)")
    add("--experiment", default="mien", help="the MLflow experiment (default: mien)")
    add("--output", "-o", type=Path, default=Path("reports/comparison.html"), metavar="FILE")
    add("--faces", action="store_true", help="include each run's worst mistakes, which show faces")

    add = command(
        "explain", "draw feature maps, Grad-CAM and a map of features for the trained model"
    )
    add(
        "--layer",
        help="default: the first pool for feature maps, the last convolutions for Grad-CAM",
    )
    add("--output", "-o", type=Path, default=Path("reports/explain"), metavar="DIR")
    return parser


def _model_option(add: Any) -> None:
    add(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME|FILE",
        help=f"{' (default), '.join(BUNDLED)} or an ONNX file",
    )


def _recognizer_options(add: Any) -> None:
    _model_option(add)
    add("--detector", choices=("auto", "yunet", "viola-jones"), default="auto")
    add(
        "--min-confidence",
        type=float,
        default=0.0,
        metavar="P",
        help="below this, the label is `uncertain`",
    )
    add(
        "--min-face",
        type=float,
        metavar="PIXELS",
        help="the smallest face to look for (default: 40)",
    )


def _smoothing_option(add: Any) -> None:
    add(
        "--smoothing",
        type=float,
        metavar="SECONDS",
        help="average each person's scores (default: 0.15)",
    )


def _cropped_option(add: Any) -> None:
    add("--cropped", action="store_const", const=True, help="each picture shows just one face")
