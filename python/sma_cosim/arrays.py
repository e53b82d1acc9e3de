"""Arrays in place of files. Each is checked as its file would be, and is written out when a study is saved."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sma_cosim import _native
from sma_cosim.errors import InputError

Numbers: TypeAlias = NDArray[np.float64]
StrPath: TypeAlias = str | os.PathLike[str]


class _Written:
    """What a study can hold, beside plain values."""

    def _in_study(self) -> object:
        raise NotImplementedError


class _InMemory(_Written):
    _file: _native.File

    def _in_study(self) -> _native.File:
        return self._file


class Record(_InMemory):
    """A ground motion, for a record's `file` in a study. Its first sample is at time zero."""

    def __init__(self, *, acceleration_m_s2: ArrayLike, step_s: float, name: str = "record") -> None:
        columns = _columns({"acceleration_m_s2": acceleration_m_s2})
        self._file = _native.File.table(name, f"DT = {float(step_s)!r} s", columns)


class TensileTest(_InMemory):
    """A tensile test, for `calibrate` or for `wires.model.tests` in a study. Strain is a fraction."""

    def __init__(
        self,
        *,
        strain: ArrayLike,
        stress_pa: ArrayLike,
        time_s: ArrayLike | None = None,
        temperature_k: ArrayLike | None = None,
        name: str = "test",
    ) -> None:
        if temperature_k is not None and np.ndim(temperature_k) == 0:
            temperature_k = np.full(np.shape(strain), temperature_k)
        given = {"time_s": time_s, "strain (fraction)": strain, "stress_pa": stress_pa, "temperature_k": temperature_k}
        self._file = _native.File.table(name, "", _columns(given))


class Matrix(_InMemory):
    """A square array or a SciPy sparse matrix, for `structure.mass` or `structure.stiffness`."""

    def __init__(self, matrix: Any, name: str = "matrix.mtx") -> None:
        if hasattr(matrix, "tocoo"):
            sparse = matrix.tocoo()
            shape, rows, columns, values = sparse.shape, sparse.row, sparse.col, sparse.data
        else:
            dense = _numbers(name, matrix, dimensions=2)
            shape, (rows, columns), values = dense.shape, dense.nonzero(), dense[dense.nonzero()]
        lines = ["%%MatrixMarket matrix coordinate real general", f"{shape[0]} {shape[1]} {len(values)}"]
        lines += map("{} {} {!r}".format, (rows + 1).tolist(), (columns + 1).tolist(), values.tolist())
        self._file = _native.File.unique(name, "\n".join(lines).encode())


def _numbers(name: str, values: ArrayLike, dimensions: int = 1) -> Numbers:
    try:
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold numbers: {error}") from None
    if array.ndim != dimensions:
        raise InputError(f"`{name}` must be a {dimensions}-dimensional array, and has the shape {array.shape}")
    return array if array.flags.aligned else array.copy()


def _columns(given: Mapping[str, ArrayLike | None]) -> list[tuple[str, Numbers]]:
    return [(name, _numbers(name, values)) for name, values in given.items() if values is not None]


def _plain(value: Any) -> Any:
    """`value` in the few types that the compiled module takes."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, _Written):
        return value._in_study()
    if isinstance(value, os.PathLike):
        return str(Path(value).absolute())
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, (list, tuple, range)):
        return [_plain(item) for item in value]
    return value
