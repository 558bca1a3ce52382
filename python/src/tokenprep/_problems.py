"""Errors and notices, as data."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Place:
    """Where in the input something stands. Lines count from 1 and rows from 0. Rows from memory have only `row`."""

    file: str | None = None
    line: int | None = None
    row: int | None = None

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.file}:{self.line}"
        return ": ".join(filter(None, [self.file, None if self.row is None else f"row {self.row}"]))


@dataclass(frozen=True)
class Notice:
    """Something to know, though the work went on. If it is about `rows` rows, `place` is the first one's."""

    code: str
    message: str
    place: Place | None = None
    option: str | None = None
    rows: int | None = None

    def __str__(self) -> str:
        if not self.rows:
            return self.message
        extent = "1 row," if self.rows == 1 else f"{self.rows:,} rows, first"
        return f"{self.message} ({extent} at {self.place})"


class NoticeWarning(UserWarning):
    """A notice, or the reason for which rows were left out."""


class Error(Exception):
    """A failure. Its `code` is stable from release to release, and an error about a row has a `place`."""

    def __init__(self, message: str, code: str = "", place: Place | None = None, option: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.place = place
        self.option = option


class OptionError(Error, ValueError):
    """The keywords are wrong, whatever the data."""


class ProcessError(Error):
    """The child process has died."""


def to_notice(problem: dict[str, Any], scratch: str | None = None) -> Notice:
    """`scratch` is the file that carried the program's own rows, and its name would mean nothing to the user."""
    message = problem["message"]
    place = Place(*map(problem["place"].get, ("file", "line", "row"))) if "place" in problem else None
    if scratch:
        if place and place.file == scratch:
            message = message.replace(str(place), str(Place(row=place.row)))
            place = Place(row=place.row)
        message = message.replace(scratch, "inputs")
    return Notice(problem["code"], message, place, problem.get("option"), problem.get("rows"))


def to_error(problem: dict[str, Any], scratch: str | None = None) -> Error:
    found = to_notice(problem, scratch)
    kind = OptionError if found.code == "invalid-option" else Error
    return kind(found.message, found.code, found.place, found.option)


def warn(texts: Iterable[object]) -> None:
    # Each caller is two calls below the user's own line.
    for text in texts:
        warnings.warn(str(text), NoticeWarning, stacklevel=4)
