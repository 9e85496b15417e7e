"""Where a data set's files are. Settings hold only names, so no machine path reaches a commit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mien import archives
from mien.downloads import Download, data_folders, obtain
from mien.errors import MienError


@dataclass(frozen=True)
class Source:
    name: str
    path: str | None = None
    """The user's own folder, CSV or archive, within `$MIEN_DATA_DIR` or `data/raw`."""
    downloads: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    drawn: int = 0
    """How many demonstration faces to draw."""
    cropped: bool | None = None
    """Whether the pictures show just the face. By default the layout decides."""
    rename: Mapping[str, str | None] = field(default_factory=dict)
    """New names for classes. A class renamed to null is left out."""

    def original(self, raw: Path) -> Path:
        if Path(self.path or "").is_absolute():
            raise MienError(
                f"The source {self.name!r} has an absolute path, which would be committed. Link it "
                f"into {raw}, or set MIEN_DATA_DIR to its parent, and give just its name."
            )
        for folder in data_folders(raw):
            if self.path and (folder / self.path).exists():
                return folder / self.path
        raise MienError(
            f"{self.path!r} was not found. Put or link it into {raw} or $MIEN_DATA_DIR."
        )

    def gather(self, raw: Path, folder: Path) -> None:
        """Download or unpack into `folder`. A plain folder or CSV is read where it is."""
        for download in self.downloads.values():
            obtain(Download(**download), folder / self.name / download["name"], raw)
        if self.path and archives.is_archive(self.original(raw)):
            archives.unpack(self.original(raw), folder / self.name)

    def location(self, raw: Path, folder: Path) -> Path:
        # Resolved, so that a linked CSV's pictures are sought beside the CSV and not beside the link.
        return folder / self.name if (folder / self.name).exists() else self.original(raw).resolve()


@contextmanager
def gathered(path: Path) -> Iterator[Path]:
    """Outside a project: the path itself, or a passing folder with an archive's contents."""
    if not path.exists():
        raise MienError(f"{path} does not exist.")
    if not archives.is_archive(path):
        yield path
        return
    with TemporaryDirectory() as scratch:
        archives.unpack(path, Path(scratch, path.name))
        yield Path(scratch, path.name)


def sources_of(settings: Mapping[str, Mapping[str, Any]]) -> list[Source]:
    try:
        return [Source(name, **options) for name, options in settings.items()]
    except TypeError as error:
        raise MienError(
            f"A source takes path, cropped and rename, or downloads: {error}"
        ) from error
