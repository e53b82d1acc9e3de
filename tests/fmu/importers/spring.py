"""An elastic wire, for PythonFMU to export."""

from pythonfmu import Fmi2Causality, Fmi2Slave, Real


class Spring(Fmi2Slave):
    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.strain, self.stress = 0.0, 0.0
        self.register_variable(Real("strain", causality=Fmi2Causality.input))
        self.register_variable(Real("stress", causality=Fmi2Causality.output))

    def do_step(self, time, step):
        self.stress = 40e9 * self.strain
        return True
