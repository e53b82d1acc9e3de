"""Runs a system in FMPy, at the step and for the time that it names, which FMPy does not read by itself.

Usage: python system.py system.ssp result.csv
"""

import sys
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from fmpy.ssp.simulation import simulate_ssp


def main(system: str, output: str) -> None:
    """Write a column for each connector, such as `structure.drift_1`."""
    with ZipFile(system) as archive:
        description = ElementTree.fromstring(archive.read("SystemStructure.ssd"))
    (experiment,) = description.findall("{*}DefaultExperiment")
    (master,) = description.findall(".//{*}FixedStepMaster")
    stop_time, step = float(experiment.attrib["stopTime"]), float(master.attrib["stepSize"])
    result = simulate_ssp(system, stop_time=stop_time, step_size=step)
    np.savetxt(output, result, fmt="%.9g", delimiter=",", header=",".join(result.dtype.names), comments="")


if __name__ == "__main__":
    main(*sys.argv[1:])
