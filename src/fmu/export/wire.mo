model @NAME@ "@SUMMARY@"
  // Written by @TOOL@. Keep the folder Resources beside this file: it holds the FMU's library.
  parameter Real diameter(unit = "m", min = 0) = @diameter.start@ "Diameter of one wire";
  parameter Real length(unit = "m", min = 0) = @length.start@ "Working length";
  parameter Real count(unit = "1", min = 0) = 1 "Number of wires side by side";
  parameter Real prestrain(unit = "1") = 0 "Strain at no elongation; negative for slack";
  parameter Real s_rel0(unit = "m") = 0 "Distance between the flanges at no elongation";
  parameter Real rate(unit = "1/s", min = 0) = @rate.start@ "Strain rate that the law is set for";
  parameter Real convection(unit = "W/(m2.K)", min = 0) = @convection.start@ "From wire to air; 0 for still air";
  parameter Boolean self_heating = true "false keeps the wire at the air's temperature";
  parameter Real resolution(unit = "1", min = 0) = 5e-3 "Change of strain that raises an event";
  parameter Boolean find_reversals = true
    "Raise an event where the motion turns. If the flanges have no velocity, use false and a resolution of 5e-5"
    annotation(Evaluate = true);
  input Real temperature(unit = "K") = @temperature.start@ "Temperature of the air" annotation(Dialog);

  Flange flange_a annotation(Placement(transformation(extent = {{-110, -10}, {-90, 10}})));
  Flange flange_b annotation(Placement(transformation(extent = {{90, -10}, {110, 10}})));

  Real elongation(unit = "m", nominal = 1e-3) "Change of length";
  Real force(unit = "N") "Tension of all the wires together";
  Real strain(unit = "1") "Strain, with the prestrain";
  Real stress(unit = "Pa") "Tensile stress";
  Real wire_temperature(unit = "K") "Temperature of the wire";
  Real dissipated_energy(unit = "J") "Work done, less what unloading gives back";

  connector Flange "Connects to the flanges of Modelica.Mechanics.Translational"
    Real s(quantity = "Length", unit = "m") "Position";
    flow Real f(quantity = "Force", unit = "N") "Force into the flange";
    annotation(Icon(graphics = {
      Rectangle(extent = {{-100, -100}, {100, 100}}, lineColor = {0, 127, 0}, fillColor = {0, 127, 0},
        fillPattern = FillPattern.Solid)}));
  end Flange;

protected
  class Instance "An instance of the FMU, for model exchange"
    extends ExternalObject;
    function constructor
      input String guid;
      input String resources;
      input Integer references[:];
      input Real values[size(references, 1)];
      output Instance fmu;
      external "C" fmu = sma_wire_new(guid, resources, references, values, size(references, 1))
        @LINK@;
    end constructor;
    function destructor
      input Instance fmu;
      external "C" sma_wire_free(fmu)
        @LINK@;
    end destructor;
  end Instance;

  function read "An output, were the wire to move in a straight line from where it was last kept"
    input Instance fmu;
    input Real t, elongation, temperature;
    input Integer reference;
    output Real value;
    external "C" value = sma_wire_read(fmu, t, elongation, temperature, reference)
        @LINK@;
  end read;

  impure function keep "Makes that move a part of the wire's memory"
    input Instance fmu;
    input Real t, elongation, temperature;
    external "C" sma_wire_keep(fmu, t, elongation, temperature)
        @LINK@;
  end keep;

  Instance fmu = Instance("@GUID@", law,
    {@diameter@, @length@, @count@, @prestrain@, @rate@, @convection@, @self_heating@},
    {diameter, length, count, prestrain, rate, convection, if self_heating then 1 else 0});
  constant String law = "@RESOURCES@";

  constant Real still(unit = "1/s") = 1e-7 "A slower strain counts as rest";
  constant Real air_resolution(unit = "K") = 0.5 "Change of the air that raises an event";
  Real strain_rate(unit = "1/s");
  Boolean stretching(start = false, fixed = true), shortening(start = false, fixed = true);
  discrete Real kept_strain(start = 0, fixed = true), kept_air(start = 0, fixed = true);

equation
  elongation = flange_b.s - flange_a.s - s_rel0;
  flange_b.f = force;
  flange_a.f = -force;
  strain = prestrain + elongation / length;
  force = read(fmu, time, elongation, temperature, @force@);
  stress = read(fmu, time, elongation, temperature, @stress@);
  wire_temperature = read(fmu, time, elongation, temperature, @wire_temperature@);
  dissipated_energy = read(fmu, time, elongation, temperature, @dissipated_energy@);

  // Between two events the law is exact for any move one way, so the solver's steps do not matter.
  if find_reversals then
    strain_rate = der(strain);
  else
    strain_rate = 0;
  end if;
  stretching = strain_rate > still;
  shortening = strain_rate < -still;
  when {not initial(), change(stretching), change(shortening),
      strain > pre(kept_strain) + resolution, strain < pre(kept_strain) - resolution,
      abs(temperature - pre(kept_air)) > air_resolution} then
    keep(fmu, time, elongation, temperature);
    kept_strain = strain;
    kept_air = temperature;
  end when;

  annotation(Icon(graphics = {
    Line(points = {{-100, 0}, {100, 0}}, color = {0, 127, 0}),
    Polygon(points = {{-60, -40}, {-40, 20}, {60, 40}, {50, 5}, {-50, -15}, {-60, -40}}, lineColor = {0, 127, 0},
      fillColor = {255, 255, 255}, fillPattern = FillPattern.Solid),
    Text(extent = {{-150, 90}, {150, 50}}, textString = "%name", textColor = {0, 0, 255})}));
end @NAME@;
