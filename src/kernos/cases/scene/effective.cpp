#include "kernos/cases/scene/effective.hpp"

#include <fmt/ranges.h>

namespace kernos::cases {

std::vector<int> read_axes(deck::Deck& deck, const Key<std::vector<std::string>>& key,
                           const Grid& grid) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(grid.dimensions);
  std::vector<int> axes;
  for (const std::string& name : deck.find(key).value_or(names)) {
    const int axis = name[0] - 'x';
    if (axis < 0 || axis >= grid.dimensions || std::ranges::count(axes, axis) > 0) {
      deck.refuse(key.path,
                  fmt::format("must name some of the axes {}, each once", fmt::join(names, ", ")));
    }
    axes.push_back(axis);
  }
  return axes;
}

void add_columns(Report& report, const Json& values, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const bool is_known = values.contains(name) && values[name].is_number();
    report.columns.push_back(
        {name, is_known ? std::optional(values[name].get<double>()) : std::nullopt});
  }
}

void add_tensor(const Grid& grid, Json& results) {
  Json rows = Json::array();
  for (int row = 0; row < grid.dimensions; ++row) {
    if (!grid.periodic[row] || !results["effective"].contains(axis_name(row))) return;
    rows.push_back(Json::array());
  }
  for (int row = 0; row < grid.dimensions; ++row) {
    for (int column = 0; column < grid.dimensions; ++column)
      rows[row].push_back(results["effective"][axis_name(column)]["mean_flux"][row]);
  }
  results["effective"]["tensor"] = rows;
}

}  // namespace kernos::cases
