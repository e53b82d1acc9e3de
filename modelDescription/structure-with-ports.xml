<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="sma_structure" guid="{a hash of the resources}" description="A shaken 3-storey structure, with shape-memory-alloy wires in 4 positions, and forces from outside at its floors and 1 ports" generationTool="sma-cosim 0.1.0" variableNamingConvention="flat" numberOfEventIndicators="0">
  <ModelExchange modelIdentifier="sma_structure" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <CoSimulation modelIdentifier="sma_structure" canHandleVariableCommunicationStepSize="true" canInterpolateInputs="true" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <UnitDefinitions>
    <Unit name="m/s2">
      <BaseUnit m="1" s="-2" />
    </Unit>
    <Unit name="K">
      <BaseUnit K="1" />
    </Unit>
    <Unit name="N">
      <BaseUnit kg="1" m="1" s="-2" />
    </Unit>
    <Unit name="N/m">
      <BaseUnit kg="1" s="-2" />
    </Unit>
    <Unit name="m">
      <BaseUnit m="1" />
    </Unit>
    <Unit name="m/s">
      <BaseUnit m="1" s="-1" />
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
    <ScalarVariable name="temperature" valueReference="1" description="Temperature of the air around the structure&apos;s own wires" causality="input" variability="continuous">
      <Real unit="K" min="0" nominal="300" start="293.15" />
    </ScalarVariable>
    <ScalarVariable name="floor_force_1" valueReference="2" description="Force on the floor, along its axis" causality="input" variability="continuous">
      <Real unit="N" nominal="100" start="0" />
    </ScalarVariable>
    <ScalarVariable name="floor_force_2" valueReference="3" description="Force on the floor, along its axis" causality="input" variability="continuous">
      <Real unit="N" nominal="100" start="0" />
    </ScalarVariable>
    <ScalarVariable name="floor_force_3" valueReference="4" description="Force on the floor, along its axis" causality="input" variability="continuous">
      <Real unit="N" nominal="100" start="0" />
    </ScalarVariable>
    <ScalarVariable name="port_force_1" valueReference="5" description="Tension of the device in this position" causality="input" variability="continuous">
      <Real unit="N" nominal="100" start="0" />
    </ScalarVariable>
    <ScalarVariable name="port_stiffness_1" valueReference="6" description="Optional: the tangent of that tension" causality="input" variability="continuous">
      <Real unit="N/m" nominal="100000" start="0" />
    </ScalarVariable>
    <ScalarVariable name="port_reference_1" valueReference="7" description="With a stiffness: the elongation at that tension" causality="input" variability="continuous">
      <Real unit="m" nominal="0.001" start="0" />
    </ScalarVariable>
    <ScalarVariable name="drift_1" valueReference="8" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="drift_2" valueReference="9" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="drift_3" valueReference="10" description="Drift of the storey" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_1" valueReference="11" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_2" valueReference="12" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="floor_acceleration_3" valueReference="13" description="Absolute acceleration of the floor" causality="output" variability="continuous">
      <Real unit="m/s2" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_5" valueReference="14" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_6" valueReference="15" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_14" valueReference="16" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_force_15" valueReference="17" description="Tension of the wires in this position" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_5" valueReference="18" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_6" valueReference="19" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_14" valueReference="20" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature_15" valueReference="21" description="Temperature of those wires" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="floor_displacement_1" valueReference="22" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="floor_displacement_2" valueReference="23" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="floor_displacement_3" valueReference="24" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="floor_velocity_1" valueReference="25" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m/s" nominal="0.01" />
    </ScalarVariable>
    <ScalarVariable name="floor_velocity_2" valueReference="26" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m/s" nominal="0.01" />
    </ScalarVariable>
    <ScalarVariable name="floor_velocity_3" valueReference="27" description="Relative to the ground" causality="output" variability="continuous">
      <Real unit="m/s" nominal="0.01" />
    </ScalarVariable>
    <ScalarVariable name="port_elongation_1" valueReference="28" description="Elongation of the device" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
    <ScalarVariable name="port_velocity_1" valueReference="29" description="Rate at which the brace lengthens" causality="output" variability="continuous">
      <Real unit="m/s" nominal="0.01" />
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="9" dependencies="1 2" />
      <Unknown index="10" dependencies="1 2" />
      <Unknown index="11" dependencies="1 2" />
      <Unknown index="12" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="13" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="14" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="15" dependencies="1 2" />
      <Unknown index="16" dependencies="1 2" />
      <Unknown index="17" dependencies="1 2" />
      <Unknown index="18" dependencies="1 2" />
      <Unknown index="19" dependencies="1 2" />
      <Unknown index="20" dependencies="1 2" />
      <Unknown index="21" dependencies="1 2" />
      <Unknown index="22" dependencies="1 2" />
      <Unknown index="23" dependencies="1 2" />
      <Unknown index="24" dependencies="1 2" />
      <Unknown index="25" dependencies="1 2" />
      <Unknown index="26" dependencies="1 2" />
      <Unknown index="27" dependencies="1 2" />
      <Unknown index="28" dependencies="1 2" />
      <Unknown index="29" dependencies="1 2" />
      <Unknown index="30" dependencies="1 2" />
    </Outputs>
    <InitialUnknowns>
      <Unknown index="9" dependencies="1 2 6 7 8" />
      <Unknown index="10" dependencies="1 2 6 7 8" />
      <Unknown index="11" dependencies="1 2 6 7 8" />
      <Unknown index="12" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="13" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="14" dependencies="1 2 3 4 5 6 7 8" />
      <Unknown index="15" dependencies="1 2 6 7 8" />
      <Unknown index="16" dependencies="1 2 6 7 8" />
      <Unknown index="17" dependencies="1 2 6 7 8" />
      <Unknown index="18" dependencies="1 2 6 7 8" />
      <Unknown index="19" dependencies="1 2 6 7 8" />
      <Unknown index="20" dependencies="1 2 6 7 8" />
      <Unknown index="21" dependencies="1 2 6 7 8" />
      <Unknown index="22" dependencies="1 2 6 7 8" />
      <Unknown index="23" dependencies="1 2 6 7 8" />
      <Unknown index="24" dependencies="1 2 6 7 8" />
      <Unknown index="25" dependencies="1 2 6 7 8" />
      <Unknown index="26" dependencies="1 2 6 7 8" />
      <Unknown index="27" dependencies="1 2 6 7 8" />
      <Unknown index="28" dependencies="1 2 6 7 8" />
      <Unknown index="29" dependencies="1 2 6 7 8" />
      <Unknown index="30" dependencies="1 2 6 7 8" />
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
