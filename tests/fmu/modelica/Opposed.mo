package Opposed "A shaken mass between two pre-strained wires"
  model NativeWire "The plain flag law in plain Modelica, with its memory kept at each reversal"
    parameter Real diameter, length, prestrain;
    constant Real modulus = 45e9, plateau = 1.8e9, activation = 425e6, beta = 0.6;
    Wire.Flange flange_a, flange_b;
    Real force;
    Real strain = prestrain + (flange_b.s - flange_a.s) / length;
    Real taut = noEvent(max(strain, 0));
    Real transformed = noEvent(min(max(pre(memory), taut - activation / modulus), max(taut - (1 - beta) * activation / modulus, 0)));
    discrete Real memory(start = 0, fixed = true);
    Boolean stretching(start = false, fixed = true) = der(strain) > 0;
  equation
    when {not initial(), change(stretching)} then
      memory = transformed;
    end when;
    force = (modulus * taut - (modulus - plateau) * transformed) * 3.141592653589793 * diameter ^ 2 / 4;
    flange_b.f = force;
    flange_a.f = -force;
  end NativeWire;

  model Mass
    Wire.Flange flange;
    Real speed(start = 0, fixed = true);
  initial equation
    flange.s = 0;
  equation
    der(flange.s) = speed;
    50 * der(speed) = flange.f - 100 * speed + 230 * sin(2 * 3.141592653589793 * 2 * time);
  end Mass;

  model Wall
    Wire.Flange flange;
  equation
    flange.s = 0;
  end Wall;

  model Native
    replaceable model Tendon = NativeWire;
    Tendon left(diameter = 1e-3, length = 1, prestrain = 0.025), right(diameter = 1e-3, length = 1, prestrain = 0.025);
    Mass mass;
    Wall wall;
  equation
    connect(wall.flange, left.flange_a);
    connect(left.flange_b, mass.flange);
    connect(mass.flange, right.flange_a);
    connect(right.flange_b, wall.flange);
  end Native;

  model Exported = Native(redeclare model Tendon = Wire);
end Opposed;
