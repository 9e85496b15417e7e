"""CSV files as people and spreadsheets save them."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from mien.archives import impostor
from mien.errors import MienError

TABLE_SUFFIXES = (".csv", ".tsv")
_TITLE_ROWS = 20
_MAX_CELL = 2**24  # a 1024×1024 picture, as text


class Table:
    """A table whose header is the first row to name all the `required` columns.

    `columns` maps each column of interest to the headings that it may have, the best first.
    """

    def __init__(self, path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]):
        if what := impostor(path):
            raise MienError(f"{path.name} is {what}.")
        csv.field_size_limit(_MAX_CELL)
        self.path = path
        self.positions: dict[str, int] = {}
        for delimiter in ",;\t|":
            self._delimiter = delimiter
            for line, cells in islice(self._lines(), _TITLE_ROWS):
                headings = ["".join(filter(str.isalnum, cell.casefold())) for cell in cells]
                named = {
                    column: found[0]
                    for column, accepted in columns.items()
                    if (found := [heading for heading in accepted if heading in headings])
                }
                if named.keys() >= set(required):
                    if twice := [name for name in named.values() if headings.count(name) > 1]:
                        raise MienError(
                            f"{path.name} has two columns called {twice[0]!r}. Rename one."
                        )
                    self.positions = {
                        column: headings.index(name) for column, name in named.items()
                    }
                    self._header_line, self._header = line, cells
                    return

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        """The line number and the stripped cells of each row below the header."""
        for line, cells in self._lines():
            if line > self._header_line and cells != self._header:
                cells += [""] * (len(self._header) - len(cells))
                yield (
                    line,
                    {
                        column: cells[at].strip().strip("\0")
                        for column, at in self.positions.items()
                    },
                )

    def _lines(self) -> Iterator[tuple[int, list[str]]]:
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as stream:
                reader = csv.reader(stream, delimiter=self._delimiter, skipinitialspace=True)
                for cells in reader:
                    if any(cell.strip() for cell in cells):
                        yield reader.line_num, cells
        except UnicodeDecodeError as error:
            raise MienError(
                f"{self.path.name} is not UTF-8 text. Save it as “CSV UTF-8”."
            ) from error
        except csv.Error as error:
            raise MienError(f"{self.path.name} is not a readable CSV file: {error}.") from error


def whole_number(cell: str) -> int | None:
    """`3`, or `3.0` and `3,0` as spreadsheets write it."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number >= 0 and number.is_integer() else None
