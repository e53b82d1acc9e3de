model MassOnWire "A mass that hangs on a wire, let go with the wire just taut"
  parameter Real mass(unit = "kg") = 25;
  constant Real gravity(unit = "m/s2") = 9.80665;
  Real drop(unit = "m", start = 0, fixed = true);
  Real speed(unit = "m/s", start = 0, fixed = true);
  Wire wire(diameter = 1e-3, length = 0.5, temperature = 293.15) "From `sma export wire.toml -o Wire.mo`";
  Hook ceiling(position = 0), eye(position = drop);

  // With the Modelica Standard Library, connect the wire to its Fixed and its Mass instead.
  model Hook "A flange whose position is given from outside"
    Wire.Flange flange;
    input Real position(unit = "m");
  equation
    flange.s = position;
  end Hook;
equation
  connect(ceiling.flange, wire.flange_a);
  connect(wire.flange_b, eye.flange);
  der(drop) = speed;
  mass * der(speed) = mass * gravity + eye.flange.f;
end MassOnWire;
