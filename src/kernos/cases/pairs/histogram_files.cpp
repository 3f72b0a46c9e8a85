#include "kernos/cases/pairs/histogram_files.hpp"

#include <fmt/ranges.h>

#include "kernos/output/history.hpp"
#include "kernos/output/plots/plots.hpp"

namespace kernos::pairs {
namespace {

struct Named {
  std::string name;  // empty for all points
  const Radial* radial;
  bool is_mirrored;  // b-a, whose counts and g(r) are those of a-b
};

std::vector<Named> curves_of(const Histogram& histogram) {
  std::vector<Named> curves{{"", &histogram.all, false}};
  const std::vector<std::string>& species = histogram.species;
  for (std::size_t k = 0; k < histogram.by_species.size(); ++k) {
    const std::size_t a = k / species.size();
    const std::size_t b = k % species.size();
    curves.push_back(
        {fmt::format("{}-{}", species[a], species[b]), &histogram.by_species[k], b < a});
  }
  return curves;
}

void write_group(const io::Hdf5File& file, const std::string& group, const io::Shape& shape,
                 std::span<const Radial> radials, bool has_rdf) {
  const auto write = [&]<class Value>(const char* name, std::vector<Value> Radial::*member) {
    std::vector<Value> values;
    for (const Radial& radial : radials)
      values.insert(values.end(), (radial.*member).begin(), (radial.*member).end());
    file.write(group + name, shape, values);
  };
  write("counts", &Radial::counts);
  write("coordination", &Radial::coordination);
  if (has_rdf) write("rdf", &Radial::rdf);
}

void write_datasets(const Histogram& histogram, const io::Hdf5File& file) {
  const Bins& bins = histogram.bins;
  std::vector<double> edges;
  for (int k = 0; k <= bins.count; ++k) edges.push_back(bins.edge(k));
  file.write("histogram/edges", {bins.count + 1}, edges);
  write_group(file, "histogram/", {bins.count}, {&histogram.all, 1}, histogram.has_rdf);
  if (histogram.species.empty()) return;
  const std::int64_t count = std::ssize(histogram.species);
  write_group(file, "histogram/species/", {count, count, bins.count}, histogram.by_species,
              histogram.has_rdf);
  file.create_text("histogram/species/names",
                   fmt::format("{}", fmt::join(histogram.species, "\n")));
}

std::string table_of(const Histogram& histogram) {
  const Bins& bins = histogram.bins;
  std::vector<std::string> rows{"r,low,high"};
  for (int k = 0; k < bins.count; ++k) {
    rows.push_back(fmt::format("{},{},{}", (bins.edge(k) + bins.edge(k + 1)) / 2, bins.edge(k),
                               bins.edge(k + 1)));
  }
  for (const Named& curve : curves_of(histogram)) {
    const auto add = [&](const std::string& heading, const auto& values) {
      rows[0].append(",").append(
          io::csv_text(curve.name.empty() ? heading : heading + "." + curve.name));
      for (int k = 0; k < bins.count; ++k)
        rows[k + 1] += std::isfinite(values[k]) ? fmt::format(",{}", values[k]) : ",";
    };
    if (!curve.is_mirrored) add("count", curve.radial->counts);
    if (!curve.is_mirrored && histogram.has_rdf) add("rdf", curve.radial->rdf);
    add("coordination", curve.radial->coordination);
  }
  return fmt::format("{}\n", fmt::join(rows, "\n"));
}

}  // namespace

std::string draw_histogram(const Histogram& histogram) {
  constexpr std::size_t most_panels = 11;
  std::vector<double> centres(histogram.bins.count);
  for (int k = 0; k < histogram.bins.count; ++k)
    centres[k] = (histogram.bins.edge(k) + histogram.bins.edge(k + 1)) / 2;
  std::vector<io::Panel> panels;
  for (const auto& [name, radial, is_mirrored] : curves_of(histogram)) {
    if (is_mirrored || panels.size() == most_panels) continue;
    const std::vector<double> counts(radial->counts.begin(), radial->counts.end());
    panels.push_back(
        {{histogram.has_rdf ? "g(r)" : "pairs in each bin"},
         {{name.empty() ? "all pairs" : name, histogram.has_rdf ? radial->rdf : counts}}});
  }
  return io::plot_curves({"distance", histogram.unit}, centres, panels, 0);
}

void write_histogram(const Histogram& histogram, const io::Hdf5File& file,
                     const std::optional<io::OutputFolder>& folder) {
  write_datasets(histogram, file);
  if (!folder) return;
  io::replace_text(folder->histogram_table(), table_of(histogram));
  io::replace_text(folder->histogram_picture(), draw_histogram(histogram));
}

}  // namespace kernos::pairs
