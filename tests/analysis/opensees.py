"""An OpenSees model of a frame study, built from nodes and elements with nothing in common with the product.

opensees.py STUDY            prints the peaks as JSON
opensees.py STUDY FOLDER     writes the bare frame's matrices there, and prints its degrees of freedom
"""

import itertools
import json
import math
import sys
import tomllib
from pathlib import Path

import numpy as np
import openseespy.opensees as ops
import scipy.io
import scipy.sparse

UNITS = {"m": 1, "mm": 1e-3, "t": 1e3, "s": 1, "MPa": 1e6, "GPa": 1e9, "kg/m^3": 1, "g": 9.80665, "%": 0.01}
RIGID = 1000  # A hinge's springs that never yield, as a multiple of its member's stiffness.
SPRING = 10  # Those that do. The member between them is stiffened to make up for it.
FAINT = 1e-6  # The stiffness of a member that is there only to damp.
tags = itertools.count(10_000)


def si(text):
    number, unit = text.split()
    return float(number) * UNITS[unit]


def section(table):
    """Area and torsion constant, then inertia, outer fibre and plastic modulus for the strong and the weak axis."""
    size = {key: si(value) for key, value in table.items() if key != "shape"}
    if table["shape"] == "box":
        d, b, t = size["depth"], size["width"], size["wall"]
        plates = [(0, s * (d - t) / 2, b, t) for s in (1, -1)] + [(s * (b - t) / 2, 0, t, d - 2 * t) for s in (1, -1)]
        torsion = 4 * ((d - t) * (b - t)) ** 2 * t / (2 * (d + b - 2 * t))
    else:
        d, b, f, w = size["depth"], size["width"], size["flange"], size["web"]
        plates = [(0, s * (d - f) / 2, b, f) for s in (1, -1)] + [(0, 0, w, d - 2 * f)]
        torsion = (2 * b * f**3 + (d - f) * w**3) / 3

    def bending(strips, depth):
        inertia = sum(wide * deep * (at**2 + deep**2 / 12) for at, wide, deep in strips)
        return inertia, depth / 2, sum(wide * deep * (abs(at) or deep / 4) for at, wide, deep in strips)

    strong = bending([(y, wide, deep) for _, y, wide, deep in plates], d)
    weak = bending([(z, deep, wide) for z, _, wide, deep in plates], b)
    return sum(wide * deep for *_, wide, deep in plates), torsion, strong, weak


class Model:
    def __init__(self, study):
        self.frame = frame = study["structure"]
        self.lines = [np.cumsum([0, *map(si, frame[key])]) for key in ("bays_x", "storeys", "bays_z")]
        self.nodes = {place: n + 1 for n, place in enumerate(np.ndindex(*map(len, self.lines)))}
        self.floors = [[n for (_, y, _), n in self.nodes.items() if y == floor] for floor in range(len(self.lines[1]))]
        self.masses = dict.fromkeys(self.nodes.values(), si(frame["floor_masses"]) / len(self.floors[0]))
        self.elastic, self.dampers, self.members = [], [], {}
        ops.model("basic", "-ndm", 3, "-ndf", 6)
        for place, node in self.nodes.items():
            ops.node(node, *(float(line[at]) for line, at in zip(self.lines, place, strict=True)))
        ops.fixY(0.0, *[1] * 6)
        for place, along in itertools.product(self.nodes, range(3)):
            end = tuple(at + (axis == along) for axis, at in enumerate(place))
            if end in self.nodes and end[1] > 0:
                name = " to ".join(f"{'ABC'[x]}{z + 1}-{y}" for x, y, z in (place, end))
                self.members[name] = self.member(self.nodes[place], self.nodes[end], along, end[1] - 1)
        for floor in self.floors[1:]:
            for node in floor:
                ops.mass(node, *[self.masses[node]] * 3, 0, 0, 0)
                if not frame["bays_z"]:
                    ops.fix(node, 0, 0, 1, 1, 1, 0)
            if frame.get("rigid_floors"):
                ops.node(centre := next(tags), *np.mean([ops.nodeCoord(node) for node in floor], axis=0).tolist())
                ops.fix(centre, 0, 1, 0, 1, 0, 1)
                ops.rigidDiaphragm(2, centre, *floor)

    def member(self, first, second, along, storey):
        table = self.frame["column" if along == 1 else "beam"]
        area, torsion, strong, weak = shape = section(table[storey] if isinstance(table, list) else table)
        modulus, length = si(self.frame["steel"]["modulus"]), math.dist(ops.nodeCoord(first), ops.nodeCoord(second))
        x, y = np.eye(3)[along], np.eye(3)[0 if along == 1 else 1]
        for node in (first, second):
            self.masses[node] += si(self.frame["steel"]["density"]) * area * length / 2

        def beam(ends, share, geometry):
            ops.geomTransf(geometry, tag := next(tags), *np.cross(x, y).tolist())
            moduli = share * modulus, share * modulus / 2.6
            ops.element("elasticBeamColumn", tag, *ends, area, *moduli, torsion, weak[0], strong[0], tag)
            return tag

        self.dampers.append(beam((first, second), FAINT, "Linear"))
        geometry = "PDelta" if si(self.frame["gravity"]) else "Linear"
        if self.frame.get("hinges") in ("all", "columns" if along == 1 else "beams"):
            ends = [self.hinge(node, shape, length, x, y) for node in (first, second)]
            ops.geomTransf(geometry, tag := next(tags), *np.cross(x, y).tolist())
            (near, far), _ = np.linalg.inv(np.linalg.inv([[4, 2], [2, 4]]) - np.eye(2) / (6 * SPRING))
            properties = area, modulus, modulus / 2.6, torsion, weak[0], strong[0]
            ops.element("ModElasticBeam3d", tag, *ends, *properties, *[near, near, far] * 2, tag)
        else:
            self.elastic.append((tag := beam((first, second), 1, geometry), shape))
        return tag

    def hinge(self, joint, shape, length, x, y):
        area, _, strong, weak = shape
        steel, share = self.frame["steel"], self.frame["hardening"]
        modulus, springs = si(steel["modulus"]), [next(tags) for _ in range(6)]
        for spring in springs[:4]:
            ops.uniaxialMaterial("Elastic", spring, RIGID * modulus * area / length)
        for spring, (inertia, _, plastic), yields in zip(springs[4:], (weak, strong), (x[1], True), strict=True):
            strength = plastic * si(steel["yield_stress"]) * (1 if yields else 1e6)
            stiffness = SPRING * 6 * modulus * inertia / length
            ops.uniaxialMaterial("Steel01", spring, strength, stiffness, share / (share + SPRING * (1 - share)))
        ops.node(end := next(tags), *ops.nodeCoord(joint))
        ops.element("zeroLength", end, joint, end, "-mat", *springs, "-dir", *range(1, 7), "-orient", *x, *y)
        return end

    def diagonals(self):
        """Every numbered position, as its two nodes."""
        xs, ys, zs = map(len, self.lines)
        for y, z, x, falls in np.ndindex(ys - 1, zs, xs - 1, 2):
            yield self.nodes[x + falls, y, z], self.nodes[x + 1 - falls, y + 1, z]
        for y, x, z, falls in np.ndindex(ys - 1, xs, zs - 1, 2):
            yield self.nodes[x, y, z + falls], self.nodes[x, y + 1, z + 1 - falls]

    def add_wires(self, wires):
        law, diagonals, trusses = wires["model"], list(self.diagonals()), []
        named = [
            [self.nodes[ord(name[0]) - ord("A"), int(name[3]), int(name[1]) - 1] for name in pair]
            for pair in wires.get("between", [])
        ]
        for ends in [diagonals[position - 1] for position in wires["positions"]] + named:
            chord, length = math.dist(*map(ops.nodeCoord, ends)), si(wires["length"])
            # The default link is steel of four times the area. In series with it, a flag is a flag with softer moduli.
            link = (chord - length) / (4 * 200e9)
            moduli = [chord / (length / si(law[key]) + link) for key in ("modulus", "plateau_modulus")]
            prestress = si(wires.get("prestrain", "0 %")) * si(law["modulus"])
            start = prestress / moduli[0] - si(wires.get("slack", "0 m")) / chord
            # Under P-Delta a wire's pull softens the members, and only a corotational truss gives that back.
            turns = wires.get("exact_chord") or si(self.frame["gravity"])
            if turns:  # Unlike a plain truss, it feels what the frame has already sunk under gravity.
                moved = [np.add(ops.nodeCoord(node), ops.nodeDisp(node)[:3]) for node in ends]
                start += 1 - math.dist(*moved) / chord
            flag, taut, stretched = next(tags), next(tags), next(tags)
            ops.uniaxialMaterial("SelfCentering", flag, *moduli, si(law["activation_stress"]), law["beta"])
            ops.uniaxialMaterial("TensionOnly", taut, flag)
            ops.uniaxialMaterial("InitStrainMaterial", stretched, taut, start)
            area = wires["count"] * math.pi * si(wires["diameter"]) ** 2 / 4
            ops.element("corotTruss" if turns else "Truss", flag, *ends, area, stretched)
            trusses.append(flag)
        return trusses

    def add_gravity(self):
        ops.timeSeries("Constant", tag := next(tags))
        ops.pattern("Plain", tag, tag)
        for node in itertools.chain(*self.floors[1:]):
            ops.load(node, 0, -self.masses[node] * si(self.frame["gravity"]), 0, 0, 0, 0)
        rest()

    def add_damping(self):
        low, high = (math.tau / si(period) for period in self.frame["damping"]["periods"])
        on_stiffness = 2 * self.frame["damping"]["ratio"] / (low + high)
        ops.rayleigh(on_stiffness * low * high, 0, 0, 0)
        ops.region(1, "-eleOnly", *self.dampers, "-rayleigh", 0, 0, on_stiffness / FAINT, 0)

    def stress(self):
        peak = 0
        for tag, (area, _, strong, weak) in self.elastic:
            for n, _, _, _, about_y, about_z in np.abs(ops.eleResponse(tag, "localForce")).reshape(2, 6):
                peak = max(peak, n / area + about_z * strong[1] / strong[0] + about_y * weak[1] / weak[0])
        return peak


def prepare(kind, *integrator, system="UmfPack", numberer="RCM"):
    ops.wipeAnalysis()
    ops.constraints("Transformation")
    ops.numberer(numberer)
    ops.system(system)
    ops.test("NormDispIncr", 1e-9, 10)
    ops.algorithm("Linear" if system == "FullGeneral" else "Newton")
    ops.integrator(*integrator)
    ops.analysis(kind)


def rest():
    prepare("Static", "LoadControl", 0.0)
    assert ops.analyze(1) == 0


def advance(step):
    """Stiff hinges make Newton's method cycle now and then, and the initial stiffness gets past that."""
    if ops.analyze(1, step) != 0:
        ops.algorithm("ModifiedNewton", "-initial")
        ops.test("NormDispIncr", 1e-9, 5000)
        assert ops.analyze(1, step) == 0
        ops.algorithm("Newton")
        ops.test("NormDispIncr", 1e-9, 10)


def ground_motions(record, folder):
    """Each shaken degree of freedom, with its times and accelerations."""
    times, along_x = np.loadtxt(folder / record["file"], delimiter=",", skiprows=1).T
    scale = si(record["scale_to_pga"]) / np.abs(along_x).max()
    motions = {1: (times, scale * along_x)}
    if "file_z" in record:
        lines = (folder / record["file_z"]).read_text().splitlines()
        along_z = np.array(" ".join(lines[4:]).split(), float)
        along_z[0] = 0  # OpenSees starts with no acceleration, whatever the load.
        motions[3] = (float(lines[3].split("DT=")[1].split()[0]) * np.arange(len(along_z)), scale * along_z)
    return motions


def shake(study, folder):
    model = Model(study)
    if si(model.frame["gravity"]):
        model.add_gravity()
    trusses = model.add_wires(study["wires"])
    rest()
    model.add_damping()
    record, step = study["records"][0], si(study["analysis"]["step"])
    motions = ground_motions(record, folder)
    for dof, (times, values) in motions.items():
        ops.timeSeries("Path", dof, "-dt", float(times[1]), "-values", *values.tolist())
        ops.pattern("UniformExcitation", dof, dof, "-accel", dof)
    prepare("Transient", "Newmark", 0.5, 0.25)

    def floors(measure, dof):
        return np.array([np.mean([measure(node, dof) for node in floor]) for floor in model.floors])

    def drift():
        return np.concatenate([np.diff(floors(ops.nodeDisp, dof)) for dof in motions])

    drifts, accelerations, forces, axial, stress = [], [], [], [], 0
    for index in range(round(si(record["duration"]) / step)):
        advance(step)
        drifts.append(drift())
        axial.append([ops.eleResponse(tag, "localForce")[0] for tag in model.members.values()])
        ground = {dof: np.interp(ops.getTime(), *motion) for dof, motion in motions.items()}
        accelerations.append(np.concatenate([floors(ops.nodeAccel, dof)[1:] + ground[dof] for dof in motions]))
        forces.append([ops.basicForce(truss)[0] for truss in trusses])
        stress = max(stress, model.stress()) if index % 5 == 0 else stress
    return {
        "peak_drift_m": np.abs(drifts).max(axis=0).tolist(),
        "last_drift_m": drifts[-1].tolist(),
        "axial_forces_n": dict(
            zip(model.members, np.maximum([np.max(axial, 0), -np.min(axial, 0)], 0).T.tolist(), strict=True)
        ),
        "peak_floor_acceleration_m_s2": np.abs(accelerations).max(axis=0).tolist(),
        "wire_peak_force_n": np.max(forces, axis=0).tolist(),
        "stress_pa": stress,
    }


def export(study, folder):
    model = Model(study)
    for name, weights in (("mass", (1.0, 0.0, 0.0)), ("stiffness", (0.0, 0.0, 1.0))):
        prepare("Transient", "GimmeMCK", *weights, system="FullGeneral")
        ops.analyze(1, 0.0)
        matrix = np.reshape(ops.printA("-ret"), (ops.systemSize(), -1))
        scipy.io.mmwrite(folder / f"{name}.mtx", scipy.sparse.coo_array((matrix + matrix.T) / 2), symmetry="symmetric")

    def brace(ends):
        chord = np.subtract(*map(ops.nodeCoord, reversed(ends)))
        length = np.linalg.norm(chord)
        terms = [
            (dof + 1, sign * part / length)
            for node, sign in zip(ends, (-1, 1), strict=True)
            for dof, part in zip(ops.nodeDOFs(node), chord, strict=False)
            if dof >= 0
        ]
        return {"dofs": [dof for dof, _ in terms], "cosines": [cosine for _, cosine in terms], "length": f"{length} m"}

    floors = [[ops.nodeDOFs(node)[0] + 1 for node in floor] for floor in model.floors[1:]]
    return {"floors_x": floors, "ground_x": [*itertools.chain(*floors)], "braces": [*map(brace, model.diagonals())]}


if __name__ == "__main__":
    path = Path(sys.argv[1])
    table = tomllib.loads(path.read_text())
    print(json.dumps(export(table, Path(sys.argv[2])) if sys.argv[2:] else shake(table, path.parent)))
