"""Stretches a wire FMU through three growing cycles in FMPy, and prints what each dissipates.

Usage: python cycle.py wire.fmu
"""

import sys

import numpy as np
from fmpy import simulate_fmu

LENGTH = 0.5  # m
TEMPERATURE = 293.15  # K
AMPLITUDES = [0.02, 0.04, 0.06]
STEP = 0.001  # s; a cycle takes one second


def main(fmu: str) -> None:
    """Run the cycles, and print a row for each."""
    corners = [0.0] + [strain for amplitude in AMPLITUDES for strain in (amplitude, 0.0)]
    history = np.array(
        [(0.5 * index, LENGTH * strain, TEMPERATURE) for index, strain in enumerate(corners)],
        dtype=[("time", float), ("elongation", float), ("temperature", float)],
    )
    result = simulate_fmu(
        fmu,
        fmi_type="CoSimulation",
        start_values={"diameter": 1e-3, "length": LENGTH},
        input=history,
        output=["force", "dissipated_energy"],
        output_interval=STEP,
        stop_time=len(AMPLITUDES),
    )
    print("amplitude_percent,peak_force_n,dissipated_j")
    rows = round(1 / STEP)
    for index, amplitude in enumerate(AMPLITUDES):
        cycle = result[index * rows : (index + 1) * rows + 1]
        energy = cycle["dissipated_energy"]
        print(f"{100 * amplitude:g},{cycle['force'].max():.2f},{energy[-1] - energy[0]:.4f}")


if __name__ == "__main__":
    main(sys.argv[1])
