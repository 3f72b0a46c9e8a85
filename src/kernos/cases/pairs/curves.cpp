#include "kernos/cases/pairs/curves.hpp"

#include <fmt/ranges.h>

#include "kernos/output/history.hpp"

namespace kernos::pairs {
namespace {

void write_datasets(const Curves& curves, const io::Hdf5File& file) {
  std::map<std::string, Series> stacks;
  for (const Series& series : curves.series) {
    if (series.dataset.empty()) continue;
    const auto [stack, is_new] = stacks.try_emplace(series.dataset, series);
    if (!is_new) std::ranges::copy(series.values, std::back_inserter(stack->second.values));
  }
  const std::int64_t species = std::ssize(curves.species);
  for (const auto& [dataset, stack] : stacks) {
    const std::vector<double>& values = stack.values;
    const io::Shape shape = dataset.starts_with("species/")
                                ? io::Shape{species, species, std::ssize(curves.positions)}
                                : io::Shape{std::ssize(values)};
    const std::string path = curves.name + "/" + dataset;
    stack.holds_counts ? file.write(path, shape, Counts(values.begin(), values.end()))
                       : file.write(path, shape, values);
  }
  if (species > 0)
    file.create_text(curves.name + "/species/names",
                     fmt::format("{}", fmt::join(curves.species, "\n")));
}

std::string table_of(const Curves& curves) {
  std::vector<std::string> rows(curves.positions.size() + 1);
  for (const Series& series : curves.series) {
    if (series.heading.empty()) continue;
    const char* const comma = rows[0].empty() ? "" : ",";
    rows[0] += comma + io::csv_text(series.heading);
    for (std::size_t k = 0; k < series.values.size(); ++k)
      rows[k + 1] +=
          std::isfinite(series.values[k]) ? fmt::format("{}{}", comma, series.values[k]) : comma;
  }
  return fmt::format("{}\n", fmt::join(rows, "\n"));
}

}  // namespace

void Curves::set_bins(const std::string& middle, io::Quantity quantity,
                      const std::vector<double>& edges) {
  across = std::move(quantity);
  for (std::size_t k = 0; k + 1 < edges.size(); ++k)
    positions.push_back(across.is_logarithmic ? std::sqrt(edges[k] * edges[k + 1])
                                              : (edges[k] + edges[k + 1]) / 2);
  add(middle, "", positions);
  add("low", "", {edges.begin(), edges.end() - 1});
  add("high", "", {edges.begin() + 1, edges.end()});
  add("", "edges", edges);
}

void Curves::add(const std::string& heading, const std::string& dataset,
                 const std::vector<double>& values, const std::vector<double>& errors,
                 bool holds_counts) {
  series.push_back({heading, dataset, values, holds_counts});
  if (errors.empty()) return;
  // As in "rdf_error.O-H".
  const std::size_t end = std::min(heading.find('.'), heading.size());
  add(heading.empty() ? "" : std::string(heading).insert(end, "_error"), dataset + "_error",
      errors);
}

void Curves::add_panel(io::Quantity quantity, io::Curve curve) {
  constexpr std::size_t most_panels = 11;
  if (panels.size() < most_panels) panels.push_back({std::move(quantity), {std::move(curve)}});
}

std::string Curves::draw() const { return io::plot_curves(across, positions, panels, 0); }

void Curves::write(Job& job) const {
  write_datasets(*this, job.open_file());
  if (!job.folder) return;
  io::replace_text(job.folder->table(name), table_of(*this));
  io::replace_text(job.folder->picture(name), draw());
}

}  // namespace kernos::pairs
