"""A wire's law: fitting it, driving it and exporting it."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sma_cosim import _native
from sma_cosim.arrays import StrPath, TensileTest, _numbers, _plain, _Written
from sma_cosim.errors import InputError
from sma_cosim.results import Curve, Result

Tests: TypeAlias = StrPath | TensileTest | Iterable[StrPath | TensileTest]


class Model(Result, _Written):
    """A wire law, or an FMU of a wire. It can stand for `wires.model` in a study.

    A model from `calibrate` has the attributes of `sma calibrate --json`, and any other those of `sma inspect --json`.
    """

    def __init__(self, model: _native.Model, fit: _native.Outcome | None = None) -> None:
        """Use `calibrate` or `Model.open`."""
        self._model = model
        if fit is not None:
            self._outcome = fit

    @cached_property
    def _outcome(self) -> _native.Outcome:  # type: ignore[override]
        return self._model.inspect()

    @classmethod
    def open(cls, path: StrPath, *, variables: Mapping[str, Any] | None = None) -> "Model":
        """Reads a model file, or loads an FMU. `variables` is a study's `[wires.variables]`, for someone else's FMU."""
        return cls(_native.Model.open(Path(path).absolute(), _plain({"variables": variables})))

    def save(self, path: StrPath) -> None:
        """Writes a model file."""
        self._model.save(path)

    def drive(
        self,
        *,
        time_s: ArrayLike | None = None,
        strain: ArrayLike | None = None,
        stress_pa: ArrayLike | None = None,
        temperature_k: ArrayLike | None = None,
        rate: str | None = None,
        diameter: str | None = None,
        length: str | None = None,
        convection: str | None = None,
        isothermal: bool = False,
    ) -> Curve:
        """Drives a new wire along a history of `strain` or of `stress_pa`.

        `temperature_k` is that of the air: one number, or one for each row. The rest are the options of `sma drive`.
        """
        name, given = ("stress_pa", stress_pa) if strain is None else ("strain", strain)
        if given is None or (strain is not None and stress_pa is not None):
            raise InputError("give either `strain` or `stress_pa`")
        values = _numbers(name, given)
        if temperature_k is not None and np.ndim(temperature_k) == 0:
            temperature_k = np.full(values.shape, temperature_k)
        time = None if time_s is None else _numbers("time_s", time_s)
        air = None if temperature_k is None else _numbers("temperature_k", temperature_k)
        options = {
            "rate": rate,
            "diameter": diameter,
            "length": length,
            "convection": convection,
            "isothermal": isothermal,
        }
        return Curve(self._model.drive(strain is None, values, time, air, options))._told()

    def export(
        self,
        path: StrPath,
        *,
        drive: Literal["elongation", "force"] = "elongation",
        name: str | None = None,
        libraries: Iterable[StrPath] = (),
        rate: str | None = None,
        temperature: str | None = None,
    ) -> Result:
        """Writes an FMU (.fmu), a Modelica model (.mo) or an OpenSeesPy material (.py), as `sma export` does."""
        options = {"drive": drive, "name": name, "libraries": list(libraries), "rate": rate, "temperature": temperature}
        return Result(self._model.export(path, _plain(options)))._told()

    def _in_study(self) -> object:
        return self._model.fmu() or self._model


def calibrate(
    tests: Tests,
    *,
    law: Literal["hysteron", "flag", "ode", "gabp"] = "hysteron",
    validate: Tests = (),
    diameter: str | None = None,
    length: str | None = None,
    temperature: str | None = None,
    columns: Mapping[str, str | int] | None = None,
    cycle: int | Literal["last", "all"] = "last",
    seed: int = 0,
    as_published: bool = False,
    hidden_units: int | None = None,
    start: Literal["genetic", "random"] = "genetic",
) -> Model:
    """Fits one law to tensile tests of a wire, and scores it on the `validate` tests too.

    `diameter`, `length` and `temperature` describe the specimen, such as "1 mm", where the tests do not. `columns` names
    columns and units outright, such as `{"strain_column": 3}`. The rest are the options of `sma calibrate`.
    """
    reading = {"diameter": diameter, "length": length, "temperature": temperature, "columns": columns}
    fitting = {
        "law": law,
        "cycle": cycle,
        "seed": seed,
        "as_published": as_published,
        "hidden_units": hidden_units,
        "start": start,
    }
    return Model(*_native.Model.calibrate(_listed(tests), _listed(validate), _plain({**reading, **fitting})))._told()


def _listed(tests: Tests) -> list[StrPath | _native.File]:
    each = [tests] if isinstance(tests, (str, os.PathLike, TensileTest)) else tests
    return [test._file if isinstance(test, TensileTest) else Path(test).absolute() for test in each]
