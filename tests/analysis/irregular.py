"""The frame of irregular.toml in OpenSees, written out member by member. Prints its peaks as JSON.

A hinge is a stiff bilinear spring. A column's has its strength set again at each step, from plastic stress blocks.
"""

import itertools
import json
import math

import numpy as np
import openseespy.opensees as ops

G, MODULUS, HARDENING, STEP, SPRING, FAINT = 9.80665, 200e9, 0.03, 0.002, 100, 1e-6
XS, YS, MASSES, LEANING = [0, 6, 12, 17, 25], [-3, 0, 4, 7.5, 11], [0, 220e3, 220e3, 220e3, 140e3], 0.4
LIGHT, HEAVY, BEAM = (0.26, 0.26, 0.017, 0.01), (0.3, 0.28, 0.019, 0.011), (0.45, 0.19, 0.015, 0.009)
tags = itertools.count(1000)
dampers, members, column_springs = [], {}, []


def node(line, level):
    return 10 * (line + 1) + level


def name(line, level):
    return f"{'ABCD'[line]}1-{level - 1 if level else 'B1'}"


def strips(shape, weak):
    """The distance and the area of thin strips of the section, from its axis outward, both sides together."""
    depth, width, flange, web = shape
    half = (width if weak else depth) / 2
    y = (np.arange(26_000) + 0.5) * half / 26_000
    breadth = np.where(y < web / 2, depth, 2 * flange) if weak else np.where(y < half - flange, web, width)
    return y, 2 * breadth * half / len(y)


def member(ends, shape, stress, *, weak=False, pinned=(False, False), load=0):
    y, areas = strips(shape, weak)
    area, inertia, joints = areas.sum(), areas @ y**2, [node(*end) for end in ends]
    stiffness = SPRING * 6 * MODULUS * inertia / math.dist(*map(ops.nodeCoord, joints))
    inner, springs = [], []
    for joint, free in zip(joints, pinned, strict=True):
        ops.node(end := next(tags), *ops.nodeCoord(joint))
        ops.uniaxialMaterial("Elastic", stiff := next(tags), 1e13)
        if free:
            ops.uniaxialMaterial("Elastic", end, 1e-3)
        else:
            share = HARDENING / (HARDENING + SPRING * (1 - HARDENING))
            ops.uniaxialMaterial("Steel01", end, stress * (areas @ y), stiffness, share)
            springs.append(end)
        ops.element("zeroLength", end, joint, end, "-mat", stiff, stiff, end, "-dir", 1, 2, 3)
        inner.append(end)
    # The member is stiffened to make up for its springs.
    ops.element("elasticBeamColumn", tag := next(tags), *inner, area, MODULUS, inertia / (1 - 1 / SPRING), 1)
    release = ["-release", pinned[0] + 2 * pinned[1]]
    ops.element("elasticBeamColumn", damper := next(tags), *joints, area, FAINT * MODULUS, inertia, 1, *release)
    dampers.append(damper)
    if load:
        ops.eleLoad("-ele", tag, "-type", "-beamUniform", -load)
    else:
        left = stress * (areas @ y - np.cumsum(areas * y))
        column_springs.append((tag, springs, stress * np.cumsum(areas), left))
    members[" to ".join(name(*end) for end in ends)] = (tag, [(spring, stiffness) for spring in springs])


def build():
    ops.model("basic", "-ndm", 2, "-ndf", 3)
    ops.geomTransf("Linear", 1)
    ops.geomTransf("PDelta", 2)
    ops.timeSeries("Constant", 1)
    ops.pattern("Plain", 1, 1)
    for level, y in enumerate(YS):
        lines = [0, 1, 2] if level == 4 else [0, 1, 2, 3]
        for line in [*lines, 4]:
            ops.node(node(line, level), float(XS[line]), float(y))
            if level < 2:
                ops.fix(node(line, level), 1, int(level == 0), int(level == 0 and line < 4))
            elif line:
                ops.equalDOF(node(0, level), node(line, level), 1)
        if level == 0:
            continue
        loads = [30e3, 30e3, 10e3][: len(lines) - 1]
        on_nodes = (1 - LEANING) * MASSES[level] * G - np.diff(XS)[: len(loads)] @ loads
        for line in lines:
            shape = HEAVY if line == 1 and level < 4 else LIGHT
            member([(line, level - 1), (line, level)], shape, 275e6, weak=line == 3, pinned=(level == 1, False))
            ops.mass(node(line, level), MASSES[level] / len(lines), (1 - LEANING) * MASSES[level] / len(lines), 0)
            ops.load(node(line, level), 0, -on_nodes / len(lines), 0)
        for line, load in enumerate(loads):
            member([(line, level), (line + 1, level)], BEAM, 235e6, pinned=(False, line == 2), load=load)
        # One leaning column gives the P-Delta of the whole weight.
        ops.element("elasticBeamColumn", next(tags), node(4, level - 1), node(4, level), 10.0, MODULUS, 1e-9, 2)
        ops.load(node(4, level), 0, -MASSES[level] * G, 0)


def add_wires():
    area = 400 * math.pi * 1e-6
    for level, falls in itertools.product((1, 2, 3), (0, 1)):
        ends = node(falls, level), node(1 - falls, level + 1)
        chord = math.dist(*map(ops.nodeCoord, ends))
        moduli = [chord / (2 / modulus + area / 200e6) for modulus in (45e9, 1.8e9)]
        ops.uniaxialMaterial("SelfCentering", flag := next(tags), *moduli, 425e6, 0.6)
        ops.uniaxialMaterial("TensionOnly", taut := next(tags), flag)
        ops.element("Truss", taut, *ends, area, taut)


def prepare(kind, *integrator):
    ops.wipeAnalysis()
    ops.constraints("Transformation")
    ops.numberer("RCM")
    ops.system("BandGeneral")
    ops.test("NormDispIncr", 1e-9, 20)
    ops.algorithm("Newton")
    ops.integrator(*integrator)
    ops.analysis(kind)


def advance():
    for tag, springs, forces, moments in column_springs:
        strength = np.interp(abs(ops.basicForce(tag)[0]), forces, moments)
        ops.setParameter("-val", float(strength), "-ele", *springs, "fy")
    if ops.analyze(1, STEP) != 0:
        ops.algorithm("ModifiedNewton", "-initial")
        ops.test("NormDispIncr", 1e-9, 50_000)
        assert ops.analyze(1, STEP) == 0
        ops.algorithm("Newton")
        ops.test("NormDispIncr", 1e-9, 20)


def shake():
    build()
    prepare("Static", "LoadControl", 0.0)
    assert ops.analyze(1) == 0
    add_wires()
    low, high = math.tau / 1.4, math.tau / 0.3
    ops.rayleigh(0.04 * low * high / (low + high), 0, 0, 0)
    ops.region(1, "-eleOnly", *dampers, "-rayleigh", 0, 0, 0.04 / (low + high) / FAINT, 0)
    ground = np.loadtxt("elcentro.csv", delimiter=",", skiprows=1)[:, 1]
    ops.timeSeries("Path", 2, "-dt", 0.02, "-values", *(ground * 0.7 * G / np.abs(ground).max()).tolist())
    ops.pattern("UniformExcitation", 2, 1, "-accel", 2)
    prepare("Transient", "Newmark", 0.5, 0.25)

    def drifts():
        return np.diff([ops.nodeDisp(node(0, level), 1) for level in range(1, 5)])

    def plastic(spring, stiffness):
        return abs(ops.basicDeformation(spring)[2] - ops.basicForce(spring)[2] / stiffness)

    at_rest, history, forces, rotations = drifts(), [], [], []
    for _ in range(round(7 / STEP)):
        advance()
        history.append(drifts() - at_rest)
        forces.append([ops.basicForce(tag)[0] for tag, _ in members.values()])
        rotations.append([max(itertools.starmap(plastic, springs)) for _, springs in members.values()])
    peaks = np.transpose([-np.min(forces, axis=0), np.max(forces, axis=0), np.max(rotations, axis=0)])
    return {
        "peak_drift_m": np.abs(history).max(axis=0).tolist(),
        "members": dict(zip(members, peaks.tolist(), strict=True)),
    }


if __name__ == "__main__":
    print(json.dumps(shake()))
