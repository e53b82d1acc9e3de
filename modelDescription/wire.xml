<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="sma_wire" guid="{a hash of the resources}" description="Shape-memory-alloy wires under the hysteron law, driven by elongation" generationTool="sma-cosim 0.1.0" variableNamingConvention="flat" numberOfEventIndicators="2">
  <ModelExchange modelIdentifier="sma_wire" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <CoSimulation modelIdentifier="sma_wire" canHandleVariableCommunicationStepSize="true" canInterpolateInputs="true" canNotUseMemoryManagementFunctions="true" canGetAndSetFMUstate="true" canSerializeFMUstate="true" providesDirectionalDerivative="true" />
  <UnitDefinitions>
    <Unit name="m">
      <BaseUnit m="1" />
    </Unit>
    <Unit name="K">
      <BaseUnit K="1" />
    </Unit>
    <Unit name="1">
      <BaseUnit />
    </Unit>
    <Unit name="1/s">
      <BaseUnit s="-1" />
    </Unit>
    <Unit name="W/(m2.K)">
      <BaseUnit kg="1" s="-3" K="-1" />
    </Unit>
    <Unit name="N">
      <BaseUnit kg="1" m="1" s="-2" />
    </Unit>
    <Unit name="Pa">
      <BaseUnit kg="1" m="-1" s="-2" />
    </Unit>
    <Unit name="N/m">
      <BaseUnit kg="1" s="-2" />
    </Unit>
    <Unit name="J">
      <BaseUnit kg="1" m="2" s="-2" />
    </Unit>
  </UnitDefinitions>
  <LogCategories>
    <Category name="logStatusError" description="Why a call was refused. Always on" />
    <Category name="logStatusWarning" description="Use of the law outside its fitted range. On by default" />
    <Category name="logEvents" description="Changes of mode" />
    <Category name="logAll" description="Everything, with the name of each call" />
  </LogCategories>
  <DefaultExperiment startTime="0" stopTime="1" tolerance="0.000001" stepSize="0.001" />
  <ModelVariables>
    <ScalarVariable name="elongation" valueReference="0" description="Change of length" causality="input" variability="continuous">
      <Real unit="m" nominal="0.001" start="0" />
    </ScalarVariable>
    <ScalarVariable name="temperature" valueReference="1" description="Temperature of the air" causality="input" variability="continuous">
      <Real unit="K" min="0" nominal="300" start="293.15" />
    </ScalarVariable>
    <ScalarVariable name="diameter" valueReference="2" description="Diameter of one wire" causality="parameter" variability="fixed">
      <Real unit="m" min="0" nominal="0.001" start="0.0005" />
    </ScalarVariable>
    <ScalarVariable name="length" valueReference="3" description="Working length" causality="parameter" variability="fixed">
      <Real unit="m" min="0" nominal="0.001" start="0.2" />
    </ScalarVariable>
    <ScalarVariable name="count" valueReference="4" description="Number of wires side by side" causality="parameter" variability="fixed">
      <Real unit="1" min="0" nominal="1" start="1" />
    </ScalarVariable>
    <ScalarVariable name="prestrain" valueReference="5" description="Strain at no elongation" causality="parameter" variability="fixed">
      <Real unit="1" nominal="0.01" start="0" />
    </ScalarVariable>
    <ScalarVariable name="rate" valueReference="6" description="Strain rate that the law is set for" causality="parameter" variability="fixed">
      <Real unit="1/s" min="0" nominal="0.001" start="0.02" />
    </ScalarVariable>
    <ScalarVariable name="resolution" valueReference="7" description="Change of strain that raises an event, under model exchange" causality="parameter" variability="fixed">
      <Real unit="1" min="0" nominal="0.01" start="0.00005" />
    </ScalarVariable>
    <ScalarVariable name="convection" valueReference="8" description="From wire to air; 0 for still air" causality="parameter" variability="fixed">
      <Real unit="W/(m2.K)" nominal="10" start="0" />
    </ScalarVariable>
    <ScalarVariable name="self_heating" valueReference="9" description="0 keeps the wire at the air&apos;s temperature" causality="parameter" variability="fixed">
      <Real unit="1" nominal="1" start="1" />
    </ScalarVariable>
    <ScalarVariable name="force" valueReference="10" description="Tension of all the wires together" causality="output" variability="continuous">
      <Real unit="N" nominal="100" />
    </ScalarVariable>
    <ScalarVariable name="stress" valueReference="11" description="Tensile stress" causality="output" variability="continuous">
      <Real unit="Pa" nominal="100000000" />
    </ScalarVariable>
    <ScalarVariable name="strain" valueReference="12" description="Strain, with the prestrain" causality="output" variability="continuous">
      <Real unit="1" nominal="0.01" />
    </ScalarVariable>
    <ScalarVariable name="stiffness" valueReference="13" description="Derivative of the force by the elongation" causality="output" variability="continuous">
      <Real unit="N/m" nominal="100000" />
    </ScalarVariable>
    <ScalarVariable name="dissipated_energy" valueReference="14" description="Work done, less what unloading gives back" causality="output" variability="continuous">
      <Real unit="J" nominal="1" />
    </ScalarVariable>
    <ScalarVariable name="wire_temperature" valueReference="15" description="Temperature of the wire" causality="output" variability="continuous">
      <Real unit="K" nominal="300" />
    </ScalarVariable>
    <ScalarVariable name="elongation_reached" valueReference="16" description="Elongation at which the other outputs hold" causality="output" variability="continuous">
      <Real unit="m" nominal="0.001" />
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="11" dependencies="1 2" />
      <Unknown index="12" dependencies="1 2" />
      <Unknown index="13" dependencies="1 2" />
      <Unknown index="14" dependencies="1 2" />
      <Unknown index="15" dependencies="1 2" />
      <Unknown index="16" dependencies="1 2" />
      <Unknown index="17" dependencies="1 2" />
    </Outputs>
    <InitialUnknowns>
      <Unknown index="11" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="12" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="13" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="14" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="15" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="16" dependencies="1 2 3 4 5 6 7 8 9 10" />
      <Unknown index="17" dependencies="1 2 3 4 5 6 7 8 9 10" />
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
