"""Results. Their attributes are the keys of the command's JSON, in SI, with lists of numbers as NumPy arrays."""

import copy
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from sma_cosim import _native
from sma_cosim.arrays import Numbers, StrPath
from sma_cosim.errors import Error, LimitWarning, Note, ResultWarning, _warn

if TYPE_CHECKING:
    from sma_cosim.study import Study


class Fields:
    """A part of a result. Read its keys as attributes, or in square brackets."""

    _data: dict[str, Any]

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            value = self.__dict__[name] = self[name]
        except KeyError:
            raise AttributeError(f"there is no `{name}` here: the keys are {', '.join(self._data)}") from None
        return value

    def __getitem__(self, key: str) -> Any:
        return _converted(self._data[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._data})

    def __repr__(self) -> str:
        return f"Fields({self._data!r})"

    def keys(self) -> list[str]:
        return list(self._data)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`, as plain dictionaries and lists."""
        return copy.deepcopy(self._data)


class Result(Fields):
    """What a job found. `print` shows the command's tables, and a notebook shows them with plots."""

    _outcome: _native.Outcome | None
    _failure: str | None = None

    def __init__(self, outcome: _native.Outcome) -> None:
        self._outcome = outcome

    def _told(self) -> Self:
        """Issues its notes and warnings."""
        notes, warnings, self._failure = self._live.remarks()
        _warn(notes, Note)
        _warn(warnings, ResultWarning)
        _warn([self._failure] if self._failure else [], LimitWarning)
        return self

    @property
    def _live(self) -> _native.Outcome:
        if self._outcome is None:
            raise Error("a result that was pickled keeps only its figures: write its report where it is made")
        return self._outcome

    @cached_property
    def _data(self) -> dict[str, Any]:  # type: ignore[override]
        return self._live.data()

    @cached_property
    def _text(self) -> str:
        return self._live.text().rstrip()

    def __getitem__(self, key: str) -> Any:
        state = self.__dict__
        if "_headline" not in state:
            state["_headline"] = self._live.headline() or {}
        return _converted(state["_headline"][key] if key in state["_headline"] else self._data[key])

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        return self._outcome and self._outcome.html()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_data": self._data, "_text": self._text, "_headline": {}, "_outcome": None}

    @property
    def success(self) -> bool:
        """Whether it is within every limit, so that the command would exit with status 0."""
        return self._failure is None

    def report(self, path: StrPath) -> None:
        """Writes the HTML page that the command's `--report` does, with its plots in a folder beside it."""
        self._live.report(path, f"Python {sys.version.split()[0]}, with the package sma_cosim")


class Curve(Result):
    """One wire's answer to a history, row for row."""

    time_s: Numbers
    strain: Numbers
    stress_pa: Numbers
    wire_temperature_k: Numbers | None
    peak_strain: float
    peak_stress_pa: float
    work_j_m3: float
    warnings: list[str]


class Run(Result):
    """One layout under each record. The figures are means over the records, and are infinite after a collapse."""

    status: str
    positions: NDArray[np.int64]
    storeys: list[str]
    objective_m: float
    peak_drift_m: Numbers
    peak_drift_ratio: Numbers
    residual_drift_m: Numbers
    residual_drift_ratio: Numbers
    peak_floor_acceleration_m_s2: Numbers
    peak_interstorey_acceleration_m_s2: Numbers
    peak_base_shear_n: float
    wire_peak_strain: Numbers
    wire_peak_force_n: Numbers
    wire_energy_j: Numbers
    wire_peak_temperature_k: Numbers
    wire_mass_kg: float
    energy_error: float
    periods_s: Numbers
    damping_ratios: Numbers
    step_s: float
    median: Fields
    worst: Fields
    records: list[Fields]
    braces: list[Fields]
    members: list[Fields]
    warnings: list[str]


class Placement(Result):
    """The best layout for each count of braces. `chosen` is the one that a report shows."""

    results: list[Fields]
    chosen: Fields | None
    fewest: int | None


class Sizing(Result):
    """The least wire that meets the limits. `study` has those braces, ready to run or to save."""

    wire_mass_kg: float
    braces: list[Fields]
    study: "Study"


class Design(Result):
    """The main job, as `report.json` holds it."""

    positions: NDArray[np.int64]
    objective_m: float
    reduction: float | None
    bare: Fields
    braced: Fields
    warnings: list[str]


def _converted(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields(value)
    if not isinstance(value, (list, tuple)):
        return value
    if value and all(type(item) in (int, float) for item in value):
        return np.array(value)
    items = [_converted(item) for item in value]
    is_table = items and all(isinstance(row, np.ndarray) and row.shape == items[0].shape for row in items)
    return np.array(items) if is_table else items
