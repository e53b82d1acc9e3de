-- Drives wire.fmu along history.csv. The test puts `step` and `parameters` before this.
local function check(status) assert(status == 0, "OMSimulator reported a fault") end

check(oms_setCommandLineOption("--stripRoot=true --suppressPath=true"))
check(oms_newModel("test"))
check(oms_addSystem("test.root", oms_system_wc))
check(oms_addSubModel("test.root.history", "history.csv"))
check(oms_addSubModel("test.root.wire", "wire.fmu"))
check(oms_addConnection("test.root.history.elongation", "test.root.wire.elongation"))
check(oms_addConnection("test.root.history.temperature", "test.root.wire.temperature"))
for name, value in pairs(parameters) do
    check(oms_setReal("test.root.wire." .. name, value))
end
check(oms_setFixedStepSize("test.root", step))
check(oms_setStopTime("test", 1.0))
check(oms_setResultFile("test", "result.csv"))
check(oms_instantiate("test"))
check(oms_initialize("test"))
check(oms_simulate("test"))
check(oms_terminate("test"))
check(oms_delete("test"))
