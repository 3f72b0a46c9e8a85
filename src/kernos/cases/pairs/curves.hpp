// A result that is a few curves, as datasets, a table and a picture.
#pragma once

#include "kernos/cases/pairs/task.hpp"
#include "kernos/output/plots/plots.hpp"

namespace kernos::pairs {

struct Series {
  std::string heading;  // in the table; empty if it has no column
  std::string dataset;  // within the result's group; empty if it has none
  std::vector<double> values;
  bool holds_counts = false;
};

struct Curves {
  std::string name;  // of the group and the files
  std::vector<Series> series{};
  // Those of one dataset in `species/` are stacked, for each `a` and then each `b`.
  std::vector<std::string> species{};
  io::Quantity across{};
  std::vector<double> positions{};
  std::vector<io::Panel> panels{};

  // Each bin's middle as the column `middle`, and its ends.
  void set_bins(const std::string& middle, io::Quantity quantity, const std::vector<double>& edges);

  // With its error, unless that is empty.
  void add(const std::string& heading, const std::string& dataset,
           const std::vector<double>& values, const std::vector<double>& errors = {},
           bool holds_counts = false);
  void add_panel(io::Quantity quantity, io::Curve curve);  // only the first few fit

  std::string draw() const;  // as PNG
  void write(Job& job) const;
};

}  // namespace kernos::pairs
