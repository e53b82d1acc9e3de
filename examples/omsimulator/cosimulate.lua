-- A mass that hangs on a wire, as two FMUs. Run with `OMSimulator cosimulate.lua`, beside Mass.fmu and wire.fmu.
oms_setCommandLineOption("--stripRoot=true")
oms_newModel("drop")
oms_addSystem("drop.root", oms_system_wc)
oms_addSubModel("drop.root.mass", "Mass.fmu")
oms_addSubModel("drop.root.wire", "wire.fmu")
oms_addConnection("drop.root.mass.drop", "drop.root.wire.elongation")
oms_addConnection("drop.root.wire.force", "drop.root.mass.force")
oms_setReal("drop.root.wire.diameter", 1e-3)
oms_setReal("drop.root.wire.length", 0.5)

-- The force reaches the mass a step late, which feeds the motion, so the step must be small.
oms_setFixedStepSize("drop.root", 4e-6)
oms_setLoggingInterval("drop", 1e-3)
oms_setStopTime("drop", 1.0)
oms_setResultFile("drop", "drop.csv")

oms_instantiate("drop")
oms_initialize("drop")
oms_simulate("drop")
oms_terminate("drop")
oms_delete("drop")
