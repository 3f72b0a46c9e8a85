#include "kernos/cases/pairs/frame_source.hpp"

#include <fmt/ranges.h>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::pairs {

FrameSource::FrameSource(deck::Deck& deck, const FileKeys& keys, const Key<std::string>* species)
    : deck_(deck), input_(deck.get(keys.file)), description_("from " + input_.path.string()) {
  if (input_.array) return;
  try {
    io::open_input(input_.path);
  } catch (const InputError& error) {
    if (deck.is_implied()) throw;
    deck.refuse(
        keys.file.path,
        fmt::format("is unusable: {}; paths in a deck start from its folder", error.what()));
  }
  if (!std::filesystem::is_regular_file(input_.path))
    deck.refuse(keys.file.path, "is read twice, so it must be a plain file; save it first");
  const io::FrameFormat format = io::frame_format_of(input_.path);
  if (format == io::FrameFormat::hdf5) dataset_ = deck.find(keys.dataset).value_or("");
  is_table_ = format == io::FrameFormat::table;
  if (!is_table_) return;
  table_options_.columns = deck.find(keys.columns).value_or(std::vector<std::string>{});
  table_options_.skip_missing = deck.get(keys.skip_missing);
  table_options_.keys = keys.table;
  table_options_.has_header = deck.find(keys.header);
  table_options_.has_comments = deck.find(keys.comments);
  if (const auto mark = deck.find(keys.decimal)) table_options_.decimal_mark = mark->front();
  if (species != nullptr) table_options_.species = deck.find(*species).value_or("");
}

std::optional<std::string> FrameSource::length_unit() const {
  const io::FrameFormat format = io::frame_format_of(input_);
  if (format == io::FrameFormat::gro) return "nm";
  return format == io::FrameFormat::pdb ? std::optional("Å") : std::nullopt;
}

void FrameSource::rewind(const Selection& selection) {
  selection_ = selection;
  reader_.reset();
  frames_read_ = 0;
}

// Any ending may be a table's. If it is no usual one, a fault more likely means another format.
io::Table FrameSource::read_table() const try {
  return io::read_table(input_.path, table_options_);
} catch (const InputError&) {
  const std::string ending = io::lower_case(input_.path.extension().string());
  constexpr std::array usual{"", ".csv", ".tsv", ".tab", ".txt", ".dat", ".asc", ".pts"};
  if (std::ranges::count(usual, ending) > 0 || !table_options_.columns.empty()) throw;
  throw InputError(fmt::format(
      "{}: the format of {} files is not known; convert it to XYZ, PDB, GRO, a LAMMPS dump, .npy, "
      "HDF5 or CSV. If it is a table, name it .csv to learn what is wrong with it",
      input_.path.string(), ending));
}

std::optional<Frame> FrameSource::read() {
  if (!is_table_) {
    if (!reader_) reader_ = io::open_frames(input_, dataset_);
    std::optional<Frame> frame = reader_->next();
    for (const std::string& doubt : reader_->doubts()) deck_.warn(doubt);
    return frame;
  }
  if (frames_read_ > 0) return std::nullopt;
  io::Table table = read_table();
  for (const std::string& doubt : table.doubts) deck_.warn(doubt);
  description_ =
      fmt::format("from columns {} of {}", fmt::join(table.columns, ", "), input_.path.string());
  if (table.skipped_rows > 0)
    description_ += fmt::format(", without {} incomplete rows", table.skipped_rows);
  return Frame{std::move(table.points), {}, std::move(table.species)};
}

std::optional<Frame> FrameSource::next() {
  while (frames_read_ < selection_.stop) {
    std::optional<Frame> frame = read();
    if (!frame) break;
    const std::int64_t since_start = frames_read_++ - selection_.start;
    if (since_start >= 0 && since_start % selection_.stride == 0) return frame;
  }
  return std::nullopt;
}

}  // namespace kernos::pairs
