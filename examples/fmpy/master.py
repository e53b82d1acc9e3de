"""What the examples share: an FMU that is stepped by hand, and a record."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from fmpy import extract, instantiate_fmu, read_model_description

GRAVITY = 9.80665  # m/s^2


class Slave:
    """An instance of an FMU, whose variables are read and set by name."""

    def __init__(self, folder: str) -> None:
        description = read_model_description(folder)
        self.references = {variable.name: variable.valueReference for variable in description.modelVariables}
        self.fmu = instantiate_fmu(folder, description, "CoSimulation")

    def __getitem__(self, name: str) -> float:
        return float(self.fmu.getReal([self.references[name]])[0])

    def __setitem__(self, name: str, value: float) -> None:
        self.fmu.setReal([self.references[name]], [value])

    def places(self, prefix: str) -> list[str]:
        """List the floors or the positions that have a variable with this prefix."""
        return [name.removeprefix(prefix) for name in self.references if name.startswith(prefix)]


@contextmanager
def started(path: str, **parameters: float) -> Iterator[Slave]:
    """Initialise the FMU at `path` with these parameters, and free it afterwards."""
    folder = extract(path)
    slave = Slave(folder)
    try:
        for name, value in parameters.items():
            slave[name] = value
        slave.fmu.setupExperiment()
        slave.fmu.enterInitializationMode()
        slave.fmu.exitInitializationMode()
        yield slave
    finally:
        slave.fmu.freeInstance()
        shutil.rmtree(folder)


def ground(path: str, scale: float, step: float, stop_time: float) -> list[tuple[float, float]]:
    """List each step's start time and the ground's acceleration at its end, from a table of time and g."""
    times, samples = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    starts = step * np.arange(round(stop_time / step))
    accelerations = scale * GRAVITY * np.interp(starts + step, times, samples, right=0.0)
    return list(zip(starts.tolist(), accelerations.tolist(), strict=True))
