"""Drives wire.fmu along history.csv in one importer, and writes time,force to result.csv.

Usage: run.py IMPORTER STEP [PARAMETER=VALUE]...
"""

import sys

import numpy as np

FMU = "wire.fmu"
INPUTS = ["elongation", "temperature"]
importer, step = sys.argv[1], float(sys.argv[2])
parameters = {name: float(value) for name, value in (word.split("=") for word in sys.argv[3:])}
history = np.genfromtxt("history.csv", delimiter=",", names=True)
stop = history["time"][-1]


def fmpy(interface):
    from fmpy import simulate_fmu
    from fmpy.validation import validate_fmu

    assert validate_fmu(FMU) == []
    result = simulate_fmu(
        FMU,
        fmi_type=interface,
        stop_time=stop,
        output_interval=step,
        start_values=parameters,
        input=history,
        output=["force"],
        record_events=False,
    )
    return result["time"], result["force"]


def pyfmi(kind):
    from pyfmi import load_fmu

    model = load_fmu(FMU, kind=kind, log_level=3)
    model.set(list(parameters), list(parameters.values()))
    options = model.simulate_options()
    options.update(ncp=round(stop / step), result_handling="memory", filter=["force"])
    table = np.column_stack([history[name] for name in history.dtype.names])
    result = model.simulate(final_time=stop, input=(INPUTS, table), options=options)
    assert model.get_log() == [], model.get_log()
    return result["time"], result["force"]


def libcosimpy():
    from libcosimpy.CosimExecution import CosimExecution
    from libcosimpy.CosimLogging import CosimLogLevel, log_output_level
    from libcosimpy.CosimManipulator import CosimManipulator
    from libcosimpy.CosimObserver import CosimObserver
    from libcosimpy.CosimSlave import CosimLocalSlave

    log_output_level(CosimLogLevel.WARNING)
    execution = CosimExecution.from_step_size(round(step * 1e9))
    slave = CosimLocalSlave(fmu_path=FMU, instance_name="wire")
    wire = execution.add_local_slave(slave)
    references = {variable.name.decode(): variable.reference for variable in execution.slave_variables(wire)}
    for name, value in parameters.items():
        assert execution.real_initial_value(wire, references[name], value)
    observer, manipulator = CosimObserver.create_last_value(), CosimManipulator.create_override()
    assert execution.add_observer(observer) and execution.add_manipulator(manipulator)
    forces = []
    for _, *inputs in history[1:]:
        assert manipulator.slave_real_values(wire, [references[name] for name in INPUTS], inputs)
        assert execution.step()
        forces += observer.last_real_values(wire, [references["force"]])
    return history["time"][1:], forces


IMPORTERS = {
    "fmpy-cs": lambda: fmpy("CoSimulation"),
    "fmpy-me": lambda: fmpy("ModelExchange"),
    "pyfmi-cs": lambda: pyfmi("CS"),
    "pyfmi-me": lambda: pyfmi("ME"),
    "libcosimpy": libcosimpy,
}
np.savetxt("result.csv", np.column_stack(IMPORTERS[importer]()), delimiter=",", header="time,force", comments="")
