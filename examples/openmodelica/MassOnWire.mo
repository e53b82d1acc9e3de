model MassOnWire "A mass that hangs on a wire, let go with the wire just taut"
  parameter Real mass(unit = "kg") = 25;
  constant Real gravity(unit = "m/s2") = 9.80665;
  Real drop(unit = "m", start = 0, fixed = true);
  Real speed(unit = "m/s", start = 0, fixed = true);
  sma_wire_me_FMU wire(diameter = 1e-3, length = 0.5) "From importFMU";
equation
  wire.elongation = drop;
  wire.temperature = 293.15;
  der(drop) = speed;
  mass * der(speed) = mass * gravity - wire.force;
end MassOnWire;
