#include "kernos/cases/scene/waveforms.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::cases {
namespace {

std::vector<std::array<double, 2>> read_points(deck::Deck& deck, const WaveformKeys& keys,
                                               std::size_t k) {
  const io::TableOptions options{
      .columns = deck.find(keys.columns[k]).value_or(std::vector<std::string>{}),
      .entry = "waveform.N",
      .has_counter = false};
  const io::Table table = read_file(deck, keys.file[k], [&](const io::Input& input) {
    if (!input.array) return io::read_table(input.path, options);
    const Shape& shape = input.array->shape();
    const bool fits = shape.size() == 2 && shape[1] == 2;
    return io::Table{{2, io::finite_values(input, fits, "(times, 2)")}, {"time", "value"}};
  });
  for (const std::string& doubt : table.doubts) deck.warn(doubt);
  if (table.columns.size() != 2 || table.points.size() < 2) {
    deck.refuse(
        keys.file[k].path,
        fmt::format("has {} rows with the columns {}; it needs two rows or more, each with "
                    "a time and a value; name those in {}",
                    table.points.size(), fmt::join(table.columns, ", "), keys.columns[k].path));
  }
  const std::string second = io::lower_case(table.columns[1]);
  const int time_column =
      options.columns.empty() && (second == "t" || second.starts_with("time")) ? 1 : 0;
  std::vector<std::array<double, 2>> points;
  for (std::int64_t row = 0; row < table.points.size(); ++row) {
    const double time = table.points.at(row, time_column);
    if (row > 0 && time < points.back()[0]) {
      deck.refuse(keys.file[k].path,
                  fmt::format("goes back from the time {:g} to {:g}; sort it, or name the time's "
                              "column first in {}",
                              points.back()[0], time, keys.columns[k].path));
    }
    points.push_back({time, table.points.at(row, 1 - time_column)});
  }
  return points;
}

// A table that stops short of its period leads back to its first value.
void close_period(const deck::Deck& deck, const std::string& key, deck::Waveform& waveform) {
  const auto [start, first] = waveform.points[0];
  const double span = waveform.points.back()[0] - start;
  if (span > 1.01 * waveform.period || span < 0.4 * waveform.period) {
    deck.warn(fmt::format("{} does not match its table, whose times span {:g}; check their unit",
                          deck.quote(key), span));
  }
  if (span < waveform.period) waveform.points.push_back({start + waveform.period, first});
}

}  // namespace

void define_waveforms(deck::Deck& deck, const WaveformKeys& keys) {
  const std::size_t count = read_names(deck, keys.name, "").size();
  for (std::size_t k = 0; k < count; ++k) {
    deck::Waveform waveform{read_points(deck, keys, k), deck.find(keys.period[k]).value_or(0)};
    if (waveform.period > 0) close_period(deck, keys.period[k].path, waveform);
    deck.define(deck.get(keys.name[k]), std::move(waveform));
  }
}

}  // namespace kernos::cases
