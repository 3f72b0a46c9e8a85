#pragma once

#include "kernos/cases/diffusion/medium_keys.hpp"
#include "kernos/cases/scene/picture_keys.hpp"
#include "kernos/cases/scene/scene.hpp"

namespace kernos::diffusion {

struct OpeningKeys {
  deck::Schema& schema;
  Key<std::string> name =
      schema.text({"opening.*.name", "the name in reports of an opening of the flow"});
  Key<std::string> type = schema.text({"opening.*.type",
                                       "which way the flow passes it; found when absent",
                                       "",
                                       Range::any,
                                       {"inflow", "outflow"}});
  Key<std::vector<double>> near =
      schema.numbers({"opening.*.near", "it is the one nearest this point"});
  Key<Formula> value = schema.formula({"opening.*.value", "the value of what enters"});
};

struct Keys {
  deck::Schema& schema;
  Key<std::string> mode = schema.text({"diffusion.mode",
                                       "what to compute",
                                       "\"transient\"",
                                       Range::any,
                                       {"transient", "steady", "effective", "electrode"}});
  Key<std::string> method = schema.text({"diffusion.method",
                                         "how to step in time",
                                         "\"explicit\"",
                                         Range::any,
                                         {"explicit", "implicit"}});
  Key<double> tolerance =
      schema.number({"diffusion.tolerance",
                     "of a solve's residual and imbalance; 1e-8, or 1e-6 along axes, when absent",
                     "", Range::positive});
  Key<std::int64_t> max_iterations =
      schema.integer({"diffusion.max_iterations",
                      "a solve that needs more fails; with a flow the default is ten times this",
                      "500", Range::positive});
  Key<std::vector<std::string>> axes =
      schema.texts({"diffusion.axes",
                    "in `effective` or `electrode` mode, only these axes",
                    "",
                    Range::any,
                    {"x", "y", "z"}});
  cases::SceneKeys scene{schema, {"flux", "value", "convection", "inflow", "outflow", "periodic"}};

  MediumKeys medium{schema,
                    {"material", "geometry.*", "boundary.*", "source.value", "initial.value",
                     "initial.", "diffusion.surfaces"}};

  Key<std::vector<Formula>> velocity =
      schema.formulas({"advection.velocity", "a steady flow that carries the value"});
  FileKeys velocity_field{schema, "advection.",
                          "or a snapshot of kernos-lbm, or the folder whose last snapshot it is"};
  Key<double> velocity_scale = schema.number({"advection.scale", "a factor on that flow", "1"});

  OpeningKeys opening{schema};

  Key<double> center_weight = schema.number(
      {"diffusion.weights.center", "in place of a material: a step's weight on the cell itself"});
  std::array<Key<double>, face_count> neighbour_weights{
      weight("west", "lower x"),   weight("east", "higher x"),  weight("south", "lower y"),
      weight("north", "higher y"), weight("bottom", "lower z"), weight("top", "higher z")};

  Key<double> dt = schema.number(
      {"time.dt", "the time step; chosen when absent, or 1 with weights", "", Range::positive});

  Key<bool> flux = schema.boolean({"output.flux", "put the flux vector into snapshots", "true"});
  cases::PictureKeys pictures{schema, "breakthrough.png"};

  Key<double> weight(const std::string& name, const std::string& side) {
    return schema.number(
        {"diffusion.weights." + name, "the weight on the neighbour at " + side, "0"});
  }
};

}  // namespace kernos::diffusion
