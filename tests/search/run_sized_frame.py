"""Shakes the nine-storey fibre model of `sac_frames`, which must be on the path, with the braces that sizing gave.

The arguments are the JSON of `sma size`, the peak ground acceleration in g, and the records.
"""

import json
import math
import multiprocessing
import sys
from pathlib import Path

import openseespy.opensees as ops
import sac_frames as peer

BUILDING, BAYS = peer.BUILDINGS["9"], 5


def add_wires(_building):
    for brace in json.loads(Path(sys.argv[1]).read_text())["braces"]:
        storey, within = divmod(brace["position"] - 1, 2 * BAYS)
        (bay, falling), floor = divmod(within, 2), storey + BUILDING["basement"]
        ends = peer.node(bay + falling, floor), peer.node(bay + 1 - falling, floor + 1)
        chord, area = math.dist(*map(ops.nodeCoord, ends)), brace["count"] * math.pi / 4 * peer.DIAMETER**2
        link = area / brace["link_stiffness_n_m"]
        moduli = [chord / (brace["length_m"] / modulus + link) for modulus in (peer.FLAG_MODULUS, peer.PLATEAU_MODULUS)]
        ops.uniaxialMaterial("SelfCentering", flag := next(peer.tags), *moduli, peer.ACTIVATION, peer.BETA)
        ops.uniaxialMaterial("TensionOnly", taut := next(peer.tags), flag)
        ops.element("Truss", taut, *ends, area, taut)


def shake(record):
    peer.add_wires = add_wires
    drifts = peer.shake(BUILDING, record, float(sys.argv[2]), wires=True)["peak_drift_m"]
    heights = BUILDING["heights"][BUILDING["basement"] :]
    return {"peak_drift_ratio": [drift / height for drift, height in zip(drifts, heights, strict=True)]}


if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        print(json.dumps(pool.map(shake, sys.argv[3:], chunksize=1)))
