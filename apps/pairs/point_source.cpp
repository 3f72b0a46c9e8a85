#include "point_source.hpp"

#include <fmt/format.h>

#include <bit>

#include "kernos/core/errors.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/io/numbers.hpp"
#include "kernos/pairs/random_points.hpp"
#include "kernos/pairs/solver.hpp"
#include "kernos/run/app.hpp"

namespace kernos::pairs {

PointSource::PointSource(deck::Deck& deck, const Keys& keys)
    : deck_(deck),
      key_(deck.has(keys.random.path) ? keys.random.path : keys.file.path),
      random_count_(deck.find(keys.random)) {
  const std::optional<bool> periodic = deck.find(keys.periodic);
  if (periodic == true) deck.refuse(keys.periodic.path, "is not supported; distances are direct");
  ignores_cell_ = periodic.has_value();
  if (random_count_) {
    if (deck.has(keys.file.path))
      deck.refuse(key_, "and points.file both give the points; remove one");
    seed_ = deck.get(keys.seed);
    return;
  }
  file_ = deck.get(keys.file);
  try {
    io::open_input(file_);
  } catch (const InputError& error) {
    deck.refuse(
        key_, fmt::format("is unusable: {}; paths in a deck start from its folder", error.what()));
  }
  const std::string extension = io::lower_case(file_.extension().string());
  for (const char* other : {".pdb", ".gro", ".lammpstrj", ".dump", ".npy", ".h5", ".xlsx", ".gz"}) {
    if (extension == other)
      deck.refuse(key_, "is in a format that is not read; save it as XYZ or CSV");
  }
  is_xyz_ = extension == ".xyz" || extension == ".extxyz";
  if (is_xyz_) return;
  table_options_.columns = deck.find(keys.columns).value_or(std::vector<std::string>{});
  table_options_.skip_missing = deck.get(keys.skip_missing);
  if (const auto mark = deck.find(keys.decimal)) table_options_.decimal_mark = mark->front();
}

bool PointSource::read_next_frame() {
  if (!reader_) reader_.emplace(file_);
  std::optional<io::Frame> frame = reader_->next();
  if (!frame) return false;
  if (frame->has_cell && !ignores_cell_) {
    deck_.refuse(key_,
                 "has a periodic cell, but distances here are direct; set points.periodic = "
                 "false to accept that");
  }
  points_ = std::move(frame->points);
  ++frames_read_;
  return true;
}

Survey PointSource::survey(Precision precision, double memory_available) {
  Survey survey;
  const auto add_frame = [&] {
    if (!is_representable(points_, precision)) {
      deck_.refuse(key_, fmt::format("spans a range whose square {} precision cannot hold; rescale "
                                     "the coordinates",
                                     name_of(precision)));
    }
    survey.frame_sizes.push_back(points_.size());
    survey.dimensions = points_.dimensions;
    for (const double value : points_.coordinates) {
      survey.fingerprint = random_bits(survey.fingerprint, std::bit_cast<std::uint64_t>(value));
    }
  };

  if (random_count_) {
    // The points, and the solver's copies on the host and the device.
    const double bytes =
        3 * static_cast<double>(*random_count_) * static_cast<double>(8 + 2 * bytes_of(precision));
    run::require_memory(deck_, key_, bytes,
                        std::min(memory_available, static_cast<double>(host_memory_available())));
    points_ = random_points(*random_count_, seed_);
    survey.description = fmt::format("uniform in the unit cube, seed {}", seed_);
    add_frame();
  } else if (is_xyz_) {
    while (read_next_frame()) add_frame();
    if (frames_read_ == 0) deck_.refuse(key_, "is empty; it should hold at least one frame");
    reader_.reset();
    survey.description = "from " + file_.string();
  } else {
    io::Table table = io::read_table(file_, table_options_);
    points_ = std::move(table.points);
    survey.description =
        fmt::format("from columns {} of {}", fmt::join(table.columns, ", "), file_.string());
    if (table.skipped_rows > 0) {
      survey.description += fmt::format(", without {} incomplete rows", table.skipped_rows);
    }
    add_frame();
  }
  // A single frame stays loaded.
  frames_read_ = survey.frame_sizes.size() == 1 ? 1 : 0;
  return survey;
}

const Points& PointSource::frame(std::size_t number) {
  while (frames_read_ <= number) {
    if (!read_next_frame()) throw std::runtime_error(file_.string() + " changed during the run");
  }
  return points_;
}

}  // namespace kernos::pairs
