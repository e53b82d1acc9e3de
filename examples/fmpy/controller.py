"""Closes a controller around a structure's FMU: an actuator on the roof pushes against the roof's velocity.

Export the structure with `sma export study.toml --ports -o frame.fmu`.
"""

import argparse

from master import ground, started

STEP = 0.001  # s


def peak_drifts(options: argparse.Namespace, gain: float) -> dict[str, float]:
    """Shake the structure with the controller at this gain."""
    with started(options.frame) as frame:
        peaks = dict.fromkeys(frame.places("drift_"), 0.0)
        roof = frame.places("floor_force_")[-1]
        for time, acceleration in ground(options.record, options.scale, STEP, options.stop_time):
            force = -gain * frame[f"floor_velocity_{roof}"]
            frame[f"floor_force_{roof}"] = max(-options.limit, min(force, options.limit))
            frame["ground_acceleration"] = acceleration
            frame.fmu.doStep(time, STEP)
            peaks = {storey: max(peak, abs(frame[f"drift_{storey}"])) for storey, peak in peaks.items()}
    return peaks


def main() -> None:
    """Print each storey's peak drift, without the controller and with it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frame", help="the structure's FMU")
    parser.add_argument("record", help="a CSV table of time in s and acceleration in g")
    parser.add_argument("--scale", type=float, default=1.0, help="the factor on the record")
    parser.add_argument("--stop-time", type=float, default=20.0, help="s")
    parser.add_argument("--gain", type=float, default=200.0, help="N s/m")
    parser.add_argument("--limit", type=float, default=float("inf"), help="the actuator's largest force, N")
    options = parser.parse_args()
    free, controlled = peak_drifts(options, 0.0), peak_drifts(options, options.gain)
    print("storey,free_m,controlled_m")
    for storey, drift in free.items():
        print(f"{storey},{drift:.6f},{controlled[storey]:.6f}")


if __name__ == "__main__":
    main()
