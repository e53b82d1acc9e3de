"""Exceptions and warnings. Each has the words that the `sma` command prints."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path


class Error(Exception):
    """Any failure of this package."""


class InputError(Error, ValueError):
    """A mistake in a file, a study or an argument. `file` and `place` say where, when that is known."""

    def __init__(self, message: str, file: Path | None = None, place: str | None = None) -> None:
        super().__init__(message)
        self.file = file
        self.place = place


class OutputError(Error, OSError):
    """A result cannot be written, or would replace one of its inputs."""


class AnalysisError(Error, RuntimeError):
    """An analysis or a search was tried and gave no answer, such as when a step does not converge."""


class FmuError(Error, RuntimeError):
    """An imported FMU failed."""


class Note(UserWarning):
    """Something was assumed or left out in reading a file."""


class ResultWarning(UserWarning):
    """Something to know before trusting a result."""


class LimitWarning(ResultWarning):
    """A result fails its limits, as when the structure collapses. The command would exit with status 1."""


def _warn(messages: Iterable[str], category: type[Warning]) -> None:
    """Warns at the line that called this package."""
    for message in messages:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(message, category, stacklevel=level)
