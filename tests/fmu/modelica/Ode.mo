model Ode "The law of ../laws/ode.toml, within its domain"
  parameter Real weights[3] = {250, 30, 120};
  parameter Real biases[3] = {-0.5, -1, -9};
  parameter Real outputs[3](each unit = "Pa") = {450e6, 150e6, 250e6};
  parameter Real viscous(unit = "Pa") = 100e6;
  parameter Real share = 0.4;
  parameter Real modulus(unit = "Pa") = 30e9;
  parameter Real diameter(unit = "m") = 1e-3;
  parameter Real length(unit = "m") = 0.1;
  parameter Real lag(unit = "s") = 1e-4 "How fast the memory follows. One Euler step of this length is exact";
  parameter Real atRest = sum(outputs[i] / (1 + exp(-biases[i])) for i in 1:3);
  input Real elongation(unit = "m", start = 0);
  output Real force(unit = "N");
  Real memory(start = 0, fixed = true);
  Real strain = max(elongation / length, 0);
  Real curve = sum(outputs[i] / (1 + exp(-biases[i] - weights[i] * strain)) for i in 1:3) - atRest;
  Real bound = min(viscous, share * curve);
  Real relieved = min(max(memory, modulus * strain - bound), modulus * strain + bound);
equation
  lag * der(memory) = relieved - memory;
  force = (curve + modulus * strain - relieved) * 3.141592653589793 * diameter ^ 2 / 4;
end Ode;
