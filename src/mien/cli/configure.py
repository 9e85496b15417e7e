"""`mien configure`"""

from argparse import Namespace
from pathlib import Path

from mien.project.configuration import check_params, write_params


def run(options: Namespace) -> None:
    write_params(Path(), options.overrides)
    print(check_params(Path()))
