model Flag "A flag-shaped wire, with names and units of its own"
  parameter Real E(unit = "MPa") = 45000;
  parameter Real plateau(unit = "MPa") = 1800;
  parameter Real activation(unit = "MPa") = 425;
  parameter Real beta = 0.3;
  parameter Real d(unit = "mm") = 0.5;
  parameter Real L(unit = "mm") = 100;
  parameter Real lag(unit = "s") = 0.002 "How fast the memory follows. One Euler step of this length is exact";
  input Real x(unit = "mm", start = 0);
  output Real F(unit = "kN");
  Real memory(start = 0, fixed = true);
  Real strain = max(x / L, 0);
  Real transformed = min(max(memory, strain - activation / E), max(strain - (1 - beta) * activation / E, 0));
equation
  lag * der(memory) = transformed - memory;
  F = (E * strain - (E - plateau) * transformed) * 3.141592653589793 * d ^ 2 / 4 / 1000;
end Flag;
