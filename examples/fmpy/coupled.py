"""Couples a structure's FMU to a wire FMU in each of its ports, and prints the peak drifts.

Export the structure with `sma export study.toml --bare --ports 5,6,14,15 -o frame.fmu`.
"""

import argparse
from contextlib import ExitStack

from master import Slave, ground, started

DIAMETER = 0.001  # m
LENGTH = 0.2  # m


def exchange(frame: Slave, wire: Slave, port: str, force_only: bool) -> None:
    """Give a port its wire's answer. With the tangent, the structure can bring that force up to date itself."""
    frame[f"port_force_{port}"] = wire["force"]
    if not force_only:
        frame[f"port_stiffness_{port}"] = wire["stiffness"]
        frame[f"port_reference_{port}"] = wire["elongation_reached"]


def peak_drifts(options: argparse.Namespace) -> dict[str, float]:
    """Step the structure, and then the wires to the elongations that it has reached."""
    with ExitStack() as stack:
        frame = stack.enter_context(started(options.frame))
        ports = frame.places("port_force_")
        wires = {port: stack.enter_context(started(options.wire, diameter=DIAMETER, length=LENGTH)) for port in ports}
        peaks = dict.fromkeys(frame.places("drift_"), 0.0)
        for time, acceleration in ground(options.record, options.scale, options.step, options.stop_time):
            frame["ground_acceleration"] = acceleration
            frame.fmu.doStep(time, options.step)
            peaks = {storey: max(peak, abs(frame[f"drift_{storey}"])) for storey, peak in peaks.items()}
            elongations = {port: frame[f"port_elongation_{port}"] for port in ports}
            for port, wire in wires.items():
                wire["elongation"] = elongations[port]
                wire.fmu.doStep(time, options.step)
                exchange(frame, wire, port, options.force_only)
    return peaks


def main() -> None:
    """Print a row for each storey."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frame", help="the structure's FMU")
    parser.add_argument("wire", help="the wire's FMU")
    parser.add_argument("record", help="a CSV table of time in s and acceleration in g")
    parser.add_argument("--scale", type=float, default=1.0, help="the factor on the record")
    parser.add_argument("--stop-time", type=float, default=20.0, help="s")
    parser.add_argument("--step", type=float, default=0.002, help="s")
    parser.add_argument("--force-only", action="store_true", help="pass no tangent, which needs a far shorter step")
    print("storey,peak_drift_m")
    for storey, drift in peak_drifts(parser.parse_args()).items():
        print(f"{storey},{drift:.6f}")


if __name__ == "__main__":
    main()
