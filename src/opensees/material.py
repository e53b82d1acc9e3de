"""A superelastic wire as stock OpenSees materials: the {law} law {conditions}.

Written by sma-cosim. After `ops.model(...)`, call `define(tag)` and give that tag to a Truss or a
corotTruss. Run this file to print a loop.

The material is isothermal. It leaves out self-heating, which raises a wire's force in an earthquake.

ElasticPPGap closes a loop only at the steps that it sees, so keep each step's strain under about 0.01 %.
"""

import openseespy.opensees as ops

# The part with no memory, linear between its points and beyond its last: strain, stress (Pa).
BACKBONE: list[tuple[float, float]] = []

# Hysterons: the strain where each starts, the further strain where it yields, its modulus (Pa).
LOOPS: list[tuple[float, float, float]] = []


def define(tag: int = 1, pascal: float = 1.0) -> int:
    """Define the wire as the uniaxial material `tag`, and return the first tag that is still free.

    The parts take the tags that follow `tag`. `pascal` is 1 Pa in the model's units: 1e-6 for N and mm.
    """
    strains = [strain for strain, _ in BACKBONE]
    stresses = [stress * pascal for _, stress in BACKBONE]
    ops.uniaxialMaterial("ElasticMultiLinear", tag + 1, 0.0, "-strain", *strains, "-stress", *stresses)
    signs = [1.0]
    for part, (onset, width, modulus) in enumerate(LOOPS, start=tag + 2):
        slope = abs(modulus) * pascal
        ops.uniaxialMaterial("ElasticPPGap", part, slope, slope * width, onset)
        signs.append(1.0 if modulus > 0 else -1.0)
    parts = range(tag + 1, tag + 1 + len(signs))
    ops.uniaxialMaterial("Parallel", tag, *parts, "-factors", *signs)
    return parts.stop


if __name__ == "__main__":
    define(1)
    ops.testUniaxialMaterial(1)
    print("strain,stress_pa")
    for step in [*range(600), *range(600, -1, -1)]:
        ops.setStrain(step * 1e-4)
        print(f"{step * 1e-4:.4f},{ops.getStress():.0f}")
