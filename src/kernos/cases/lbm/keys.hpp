#pragma once

#include "kernos/cases/heat/keys.hpp"
#include "kernos/cases/lbm/opening_keys.hpp"
#include "kernos/cases/lbm/outputs_wanted.hpp"
#include "kernos/cases/scene/scene.hpp"
#include "kernos/cases/two_fluids/keys.hpp"

namespace kernos::lbm {

struct Keys {
  deck::Schema& schema;
  cases::SceneKeys scene{
      schema,
      {"wall", "slip", "velocity", "pressure", "outflow", "flow_rate", "windkessel", "periodic"},
      true};

  Key<double> density = schema.number({"fluid.density", "the density", "1", Range::positive});
  Key<Formula> viscosity =
      schema.formula({"fluid.viscosity",
                      "the kinematic viscosity; a formula is of `shear_rate` alone",
                      "",
                      Range::positive,
                      {},
                      "shear_rate"});
  Key<std::vector<Formula>> acceleration =
      schema.formulas({"fluid.acceleration", "a body force per unit of mass", "[0, 0, 0]"});
  Key<std::vector<double>> gravity = schema.numbers(
      {"fluid.gravity",
       "acts on differences in density only: of free bodies, a second fluid, or `heat.expansion`"});
  Key<std::vector<Formula>> initial_velocity =
      schema.formulas({"fluid.initial_velocity", "the velocity at t = 0", "[0, 0, 0]"});
  Key<Formula> initial_pressure =
      schema.formula({"fluid.initial_pressure", "the pressure at t = 0; the outlets' when absent"});
  Key<io::Input> initial_file =
      schema.file({"fluid.initial_file",
                   "in place of those two: a snapshot of any resolution, or a run's folder"});

  Key<double> reference_velocity = schema.number(
      {"reference.velocity",
       "for Re, Cd and Cl; when absent, the fastest given speed if it is constant in time", "",
       Range::positive});
  Key<double> reference_length = schema.number(
      {"reference.length",
       "for Re; when absent, the diameter of the first opening, or of the first body if it is "
       "round, else the narrowest gap between faces",
       "", Range::positive});
  Key<double> reference_area = schema.number(
      {"reference.area",
       "for Cd and Cl; when absent, the length in 2D and a sphere's cross-section in 3D", "",
       Range::positive});

  Key<std::vector<double>> reference_direction =
      schema.numbers({"reference.direction",
                      "of drag; when absent, that of the inflow or whatever else drives the flow"},
                     deck::Type::direction);

  Key<std::vector<double>> reference_lift = schema.numbers(
      {"reference.lift", "the direction of lift; when absent, a quarter turn from drag about z"},
      deck::Type::direction);

  Key<std::string> mode =
      schema.text({"lbm.mode",
                   "steps in time, as when absent, or creeping flow along each axis",
                   "",
                   Range::any,
                   {"transient", "permeability"}});
  Key<std::vector<std::string>> axes = schema.texts(
      {"lbm.axes", "in `permeability` mode, only these axes", "", Range::any, {"x", "y", "z"}});
  Key<double> tolerance =
      schema.number({"lbm.tolerance", "the relative error at which a `permeability` solve ends",
                     "1e-3", Range::positive});
  Key<std::string> lattice = schema.text(
      {"lbm.lattice",
       "the velocity set; when absent D2Q9 in 2D and D3Q19 in 3D, or D3Q27 for `cumulant`",
       "",
       Range::any,
       {"D2Q9", "D3Q19", "D3Q27"}});
  Key<std::string> collision =
      schema.text({"lbm.collision",
                   "the collision model; `cumulant` for high Reynolds numbers",
                   "\"trt\"",
                   Range::any,
                   {"trt", "bgk", "cumulant"}});
  Key<double> tau = schema.number(
      {"lbm.tau",
       "the relaxation time, above 0.5; it sets the time step; or give `lbm.lattice_velocity`"});
  Key<double> lattice_velocity = schema.number(
      {"lbm.lattice_velocity", "`reference.velocity` in cells per step; it sets the time step",
       "0.05", Range::positive});
  Key<double> magic = schema.number({"lbm.magic",
                                     "TRT's product of its two relaxation times, each less 1/2; "
                                     "when absent 3/16, and less below tau = 0.6",
                                     "", Range::positive});
  Key<double> smagorinsky = schema.number(
      {"lbm.smagorinsky", "the constant of a large-eddy simulation, usually 0.1 to 0.17", "0",
       Range::not_negative});
  Key<std::string> walls = schema.text({"lbm.walls",
                                        "whether a body's wall follows its surface or its cells",
                                        "\"curved\"",
                                        Range::any,
                                        {"curved", "staircase"}});
  Key<std::string> layout =
      schema.text({"lbm.layout",
                   "whether to store all cells or only the fluid; chosen when absent",
                   "",
                   Range::any,
                   {"dense", "sparse"}});
  Key<std::string> equilibrium =
      schema.text({"lbm.equilibrium",
                   "whether momentum is carried by the constant or the local density",
                   "\"incompressible\"",
                   Range::any,
                   {"incompressible", "compressible"}});

  Key<std::vector<Formula>> face_velocity = schema.formulas(
      {"boundary.*.velocity", "the velocity on a `velocity` face, or of a `wall` along itself"});
  Key<Formula> face_pressure = schema.formula(
      {"boundary.*.pressure",
       "the pressure on a `pressure` or `outflow` face, or behind a `windkessel`", "0"});
  OutletKeys face_outlet{schema, "boundary"};
  Key<double> face_layer =
      schema.number({"boundary.*.layer",
                     "the thickness of an `outflow`'s absorbing layer; when absent a tenth of the "
                     "domain, but 16 cells if they fit in half of it",
                     "", Range::positive});

  Key<std::vector<double>> body_velocity = schema.numbers(
      {"geometry.*.velocity",
       "of the body's surface, which stays in place; or of a free body at t = 0", "[0, 0, 0]"});
  Key<std::vector<double>> body_spin =
      schema.numbers({"geometry.*.angular_velocity",
                      "likewise, in radians per unit of time; one number turns about z", "0"},
                     deck::Type::per_axis);
  Key<std::vector<double>> body_pivot = schema.numbers(
      {"geometry.*.pivot", "for rotation and torque; the middle of the shape when absent"});
  Key<std::vector<Formula>> body_translate =
      schema.formulas({"geometry.*.motion.translate", "how far the body has moved; of `t` alone"});
  Key<std::vector<Formula>> body_rotate =
      schema.formula_per_axis({"geometry.*.motion.rotate",
                               "the degrees by which it has turned about x, y and z in turn; one "
                               "formula turns about `motion.axis`"});
  Key<std::vector<double>> body_axis = schema.numbers(
      {"geometry.*.motion.axis", "through the pivot", "\"z\""}, deck::Type::direction);
  Key<double> body_density =
      schema.number({"geometry.*.density", "makes the body free, or each ball of `spheres`", "",
                     Range::positive});

  OpeningKeys openings{schema};
  OutputKeys outputs{schema};
  heat::Keys heat{schema};
  two_fluids::Keys second_fluid{schema};
};

}  // namespace kernos::lbm
