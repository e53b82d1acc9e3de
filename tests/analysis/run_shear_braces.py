"""Runs a study of a shear building in the reference solver `shear_braces`, which must be on the path.

Each record is followed by two quiet minutes, so that the drift at the end is the drift at rest.
"""

import glob
import json
import math
import sys
import tomllib
from pathlib import Path

import numpy as np
import shear_braces

UNITS = {
    "m": 1,
    "mm": 1e-3,
    "t": 1e3,
    "s": 1,
    "MPa": 1e6,
    "GPa": 1e9,
    "kN": 1e3,
    "kN/m": 1e3,
    "kN/mm": 1e6,
    "g": 9.80665,
}
STEP, QUIET = 1e-4, 120


def si(text):
    if isinstance(text, list):
        return np.array([si(item) for item in text])
    number, unit = text.split()
    return float(number) * UNITS[unit]


def ground(file, record):
    """The accelerations, and how many of them the peaks are taken over."""
    times, values = np.loadtxt(file).T
    values *= si(record["scale_to_pga"]) / np.abs(values).max()
    times = (times[1] - times[0]) * np.arange(len(times))
    end = si(record["duration"]) if "duration" in record else times[-1]
    values[times > end + 1e-9] = 0
    padded = np.interp(np.arange(0, end + QUIET, STEP), times, values, right=0)
    return padded, round(end / STEP) if "duration" in record else len(padded)


def shake(study, folder):
    frame, wires, record = study["structure"], study["wires"], study["records"][0]
    each = np.ones(len(frame["storeys"]))
    low, high = math.tau / si(frame["damping"]["periods"])
    on_stiffness = 2 * frame["damping"]["ratio"] / (low + high)
    storeys = [each * si(frame[key]) for key in ("floor_masses", "storey_stiffnesses", "storey_yield_shears")]
    building = (*storeys, frame["hardening"], on_stiffness * low * high, on_stiffness)

    # Each storey has two equal diagonals or none, so the odd positions say all.
    sized = {brace["position"]: brace for brace in wires.get("braces", [])}
    own = [sized.get(2 * storey + 1, {"count": 0, "length": "1 m"}) if sized else wires for storey in range(len(each))]
    bay, length = si(frame["bays_x"][0]), si([brace["length"] for brace in own])
    chord = math.hypot(bay, si(frame["storeys"][0]))
    area = np.array([brace["count"] for brace in own]) * math.pi / 4 * si(wires["diameter"]) ** 2
    stiffness = wires.get("link", {}).get("stiffness")
    link = area / si(stiffness) if stiffness else (chord - length) / (4 * 200e9)
    braces = (bay / chord, area, length, link / length)
    law = wires["model"]
    flag = (*(si(law[key]) for key in ("modulus", "plateau_modulus", "activation_stress")), law["beta"])
    heat = shear_braces.ISOTHERMAL
    if "stress_temperature_slope" in law:
        slope, celsius, convection = (
            float(text.split()[0])
            for text in (law["stress_temperature_slope"], law["reference_temperature"], wires["convection"])
        )
        heat = (1e6 * slope, 273.15 + celsius, 4 * convection / si(wires["diameter"]))

    files = record["file"] if isinstance(record["file"], list) else sorted(glob.glob(record["file"]))
    for file in files:
        padded, measured = ground(folder / file, record)
        at_rest = shear_braces.shake(building, braces, flag, heat, padded, STEP)[1]
        peak, _, strain, force = shear_braces.shake(building, braces, flag, heat, padded[:measured], STEP)
        figures = {
            "peak_drift_m": peak,
            "residual_drift_m": at_rest,
            "wire_peak_strain": strain,
            "wire_peak_force_n": force,
        }
        yield {key: values.tolist() for key, values in figures.items()}


if __name__ == "__main__":
    path = Path(sys.argv[1])
    print(json.dumps(list(shake(tomllib.loads(path.read_text()), path.parent))))
