model Mass "A mass that falls under gravity, against a force"
  parameter Real mass(unit = "kg") = 25;
  constant Real gravity(unit = "m/s2") = 9.80665;
  // OMSimulator connects only ports of the same unit.
  input Real force(unit = "N", start = 0);
  output Real drop(unit = "m", start = 0, fixed = true);
  Real speed(unit = "m/s", start = 0, fixed = true);
equation
  der(drop) = speed;
  mass * der(speed) = mass * gravity - force;
end Mass;
