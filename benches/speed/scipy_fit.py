"""Fit the flag and hysteron laws to a `strain,stress` file as one would in SciPy; print the seconds as JSON."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares, nnls

Array = NDArray[np.float64]


def hysterons(strain: Array, onsets: Array, widths: Array) -> Array:
    """Return the strain that each hysteron holds, a row for each strain."""
    past = np.maximum(strain[:, None] - onsets, 0.0)
    transformed = np.zeros_like(onsets)
    for row in past:
        transformed = np.minimum(np.maximum(transformed, row - widths), row)
        row -= transformed
    return past


def fit_hysteron(strain: Array, stress: Array) -> None:
    """Non-negative least squares over a fixed dictionary, with no pruning and no polishing."""
    knots = np.array([*range(9), 10, 12, 16, 20, 24, 28]) / 32
    onsets, widths = (
        grid.ravel() for grid in np.meshgrid(knots, np.array([0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24]) / 32)
    )
    ramps = np.clip(strain[:, None] - knots, 0.0, np.diff(knots, append=1.0))
    nnls(np.hstack([ramps, hysterons(strain, onsets, widths)]), stress)


def fit_flag(strain: Array, stress: Array) -> None:
    """Trust-region least squares on the flag's four figures."""
    strains = strain.tolist()

    def misfit(figures: Array) -> Array:
        modulus, plateau, upper, lower = figures.tolist()
        transformed, fitted = 0.0, []
        for now in strains:
            transformed = min(max(transformed, now - upper), max(now - lower, 0.0))
            fitted.append(modulus * now - (modulus - plateau) * transformed)
        return np.asarray(np.array(fitted) - stress, dtype=np.float64)

    least_squares(misfit, [4.0, 0.1, 0.25, 0.1], bounds=(0.0, np.inf))


def seconds(fit: Callable[[Array, Array], None], strain: Array, stress: Array) -> float:
    """Return the median of three timings."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        fit(strain, stress)
        times.append(time.perf_counter() - start)
    return sorted(times)[1]


if __name__ == "__main__":
    rows = np.loadtxt(sys.argv[1], delimiter=",")
    columns = (rows / rows.max(axis=0)).T
    print(json.dumps({"hysteron": seconds(fit_hysteron, *columns), "flag": seconds(fit_flag, *columns)}))
