#include "kernos/cases/two_fluids/pictures.hpp"

namespace kernos::two_fluids {

std::string draw_slice(const Problem& problem, const std::vector<FieldAccess>& fields,
                       double time) {
  const cases::Pictures& pictures = problem.pictures.value();
  io::SlicePicture picture = pictures.slice;
  const std::string& shown = picture.quantity.name;
  picture.title = shown + " at t = " + io::with_unit(time, pictures.units.time);
  const auto field =
      std::ranges::find(fields, shown == "speed" ? "velocity" : shown, &FieldAccess::name);
  return io::draw_slice(picture, problem.grid, *field, fields.back());
}

std::string draw_course(const Problem& problem, const io::History::Table& history) {
  const cases::UnitNames& units = problem.pictures.value().units;
  const Settings settings = problem.both();
  std::vector<io::Panel> panels;
  if (settings.is_closed()) {
    panels = {{{"second fluid's centroid", units.length}, {}},
              {{"and velocity", units.velocity()}, {}}};
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      const std::string name(1, "xyz"[axis]);
      panels[0].curves.push_back({name, history.at("second_fluid." + name)});
      panels[1].curves.push_back({name, history.at("second_fluid.u" + name)});
    }
  } else {
    panels = {{{"saturation"}, {{"second fluid", history.at("second_fluid.saturation")}}},
              {{"pressure", units.pressure()}, {}}};
    for (int gate = 0; gate < settings.gate_count(); ++gate) {
      const std::string name = problem.gate_name(gate);
      if (settings.is_open(gate) && panels[1].curves.size() < io::most_curves)
        panels[1].curves.push_back({name, history.at(name + ".pressure")});
    }
  }
  return io::plot_curves({"t", units.time}, history.at("time"), panels, 0);
}

}  // namespace kernos::two_fluids
