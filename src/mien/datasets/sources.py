"""Where a data set's files are. Settings hold only names, so no machine path reaches a commit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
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

    def gather(self, raw: Path, gathered: Path) -> None:
        """Download or unpack into `gathered`. A plain folder or CSV is read where it is."""
        for download in self.downloads.values():
            obtain(Download(**download), gathered / self.name / download["name"], raw)
        if self.path and archives.is_archive(self.original(raw)):
            archives.unpack(self.original(raw), gathered / self.name)

    def location(self, raw: Path, gathered: Path) -> Path:
        return gathered / self.name if (gathered / self.name).exists() else self.original(raw)


def sources_of(settings: Mapping[str, Mapping[str, Any]]) -> list[Source]:
    try:
        return [Source(name, **options) for name, options in settings.items()]
    except TypeError as error:
        raise MienError(
            f"A source takes path, cropped and rename, or downloads: {error}"
        ) from error
