<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="sma_structure" guid="{a hash of the resources}" description="A shaken 3-storey structure, with shape-memory-alloy wires in 4 positions" generationTool="sma-cosim 0.1.0" variableNamingConvention="flat" numberOfEventIndicators="0">
  <ModelExchange modelIdentifier="sma_structure" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <CoSimulation modelIdentifier="sma_structure" canHandleVariableCommunicationStepSize="true" canInterpolateInputs="true" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <UnitDefinitions>
    <Unit name="m/s2">
      <BaseUnit m="1" s="-2" />
    </Unit>
    <Unit name="m">
      <BaseUnit m="1" />
    </Unit>
    <Unit name="N">
      <BaseUnit kg="1" m="1" s="-2" />
    </Unit>
    <Unit name="K">
      <BaseUnit K="1" />
    </Unit>
  </UnitDefinitions>
  <LogCategories>
    <Category name="logStatusError" description="Why a call was refused. Always on" />
    <Category name="logStatusWarning" description="Use of the law outside its fitted range. On by default" />
    <Category name="logEvents" description="Changes of mode" />
    <Category name="logAll" description="Everything, with the name of each call" />
  </LogCategories>
  <DefaultExperiment startTime="0" stopTime="1" tolerance="0.000001" stepSize="0.002" />
  <ModelVariables>
    <ScalarVariable name="ground_acceleration" valueReference="0" description="Acceleration of the ground" causality="input" variability="continuous">
      <Real unit="m/s2" nominal="1" start="0" />
    </ScalarVariable>
    <ScalarVariable name="drift_1" valueReference="1" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="drift_2" valueReference="2" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="drift_3" valueReference="3" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_1" valueReference="4" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_2" valueReference="5" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_3" valueReference="6" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_5" valueReference="7" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_6" valueReference="8" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_14" valueReference="9" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_15" valueReference="10" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_5" valueReference="11" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_6" valueReference="12" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_14" valueReference="13" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_15" valueReference="14" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="2" dependencies="1" />
      <Unknown index="3" dependencies="1" />
      <Unknown index="4" dependencies="1" />
      <Unknown index="5" dependencies="1" />
      <Unknown index="6" dependencies="1" />
      <Unknown index="7" dependencies="1" />
      <Unknown index="8" dependencies="1" />
      <Unknown index="9" dependencies="1" />
      <Unknown index="10" dependencies="1" />
      <Unknown index="11" dependencies="1" />
      <Unknown index="12" dependencies="1" />
      <Unknown index="13" dependencies="1" />
      <Unknown index="14" dependencies="1" />
      <Unknown index="15" dependencies="1" />
    </Outputs>
    <InitialUnknowns>
      <Unknown index="2" dependencies="1" />
      <Unknown index="3" dependencies="1" />
      <Unknown index="4" dependencies="1" />
      <Unknown index="5" dependencies="1" />
      <Unknown index="6" dependencies="1" />
      <Unknown index="7" dependencies="1" />
      <Unknown index="8" dependencies="1" />
      <Unknown index="9" dependencies="1" />
      <Unknown index="10" dependencies="1" />
      <Unknown index="11" dependencies="1" />
      <Unknown index="12" dependencies="1" />
      <Unknown index="13" dependencies="1" />
      <Unknown index="14" dependencies="1" />
      <Unknown index="15" dependencies="1" />
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
