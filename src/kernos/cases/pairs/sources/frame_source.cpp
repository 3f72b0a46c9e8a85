#include "kernos/cases/pairs/sources/frame_source.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <cstring>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::pairs {
namespace {

// In the order of the numbers in their names.
std::vector<io::Input> files_matching(const io::Path& pattern) {
  std::vector<io::Path> paths;
  std::error_code missing_is_empty;
  for (const auto& entry :
       std::filesystem::directory_iterator(pattern.parent_path() / ".", missing_is_empty)) {
    if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0)
      paths.push_back(entry.path().lexically_normal());
  }
  std::ranges::sort(paths, [](const io::Path& a, const io::Path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return {paths.begin(), paths.end()};
}

std::vector<io::Input> read_files(deck::Deck& deck, const FileKeys& keys) {
  std::vector<io::Input> files;
  for (const io::Input& given : deck.get(keys.file)) {
    const bool is_pattern = !given.array &&
                            given.path.filename().string().find('*') != std::string::npos &&
                            !std::filesystem::exists(given.path);
    const std::vector<io::Input> found =
        is_pattern ? files_matching(given.path) : std::vector{given};
    if (found.empty())
      deck.refuse(keys.file.path, "matches no file; paths in a deck start from its folder");
    files.insert(files.end(), found.begin(), found.end());
  }
  for (const io::Input& file : files) require_readable(deck, keys.file.path, file);
  return files;
}

// A table is one frame.
class TableReader final : public io::FrameReader {
 public:
  TableReader(io::Path path, io::TableOptions options, std::string* description)
      : path_(std::move(path)), options_(std::move(options)), description_(description) {}

  std::optional<Frame> next() override {
    if (!skip()) return std::nullopt;
    io::Table table = read();
    doubts_ = table.doubts;
    if (description_ != nullptr) {
      *description_ =
          fmt::format("from columns {} of {}", fmt::join(table.columns, ", "), path_.string());
      if (table.skipped_rows > 0)
        *description_ += fmt::format(", without {} incomplete rows", table.skipped_rows);
    }
    return Frame{
        std::move(table.points), {}, std::move(table.species), {}, std::move(table.weights)};
  }

  bool skip() override { return !std::exchange(is_done_, true); }
  std::vector<std::string> doubts() const override { return doubts_; }

 private:
  // Any ending may be a table's. If it is no usual one, a fault more likely means another format.
  io::Table read() const try { return io::read_table(path_, options_); } catch (const InputError&) {
    const std::string ending = io::lower_case(path_.extension().string());
    constexpr std::array usual{"",     ".csv", ".tsv", ".tab", ".txt",
                               ".dat", ".asc", ".pts", ".gz",  ".xz"};
    if (std::ranges::count(usual, ending) > 0 || !options_.columns.empty()) throw;
    throw InputError(fmt::format(
        "{}: the format of {} files is not known; convert it to XYZ, PDB, GRO, a LAMMPS dump, "
        ".npy, HDF5 or CSV. If it is a table, name it .csv to learn what is wrong with it",
        path_.string(), ending));
  }

  io::Path path_;
  io::TableOptions options_;
  std::string* description_;
  bool is_done_ = false;
  std::vector<std::string> doubts_;
};

}  // namespace

void require_readable(const deck::Deck& deck, const std::string& key, const io::Input& input) {
  if (input.array) return;
  try {
    io::open_input(input.path);
  } catch (const InputError& error) {
    if (deck.is_implied()) throw;
    deck.refuse(
        key, fmt::format("is unusable: {}; paths in a deck start from its folder", error.what()));
  }
  if (!std::filesystem::is_regular_file(input.path))
    deck.refuse(key, "is opened more than once, so it must be a plain file; save it first");
}

Points read_rows(const deck::Deck& deck, const std::string& key, const io::Input& input) {
  require_readable(deck, key, input);
  if (io::frame_format_of(input) == io::FrameFormat::table) {
    io::Table table = io::read_table(input.path, {.columns = {}, .entry = "points"});
    for (const std::string& doubt : table.doubts) deck.warn(doubt);
    return std::move(table.points);
  }
  const std::unique_ptr<io::FrameReader> reader = io::open_frames(input);
  std::optional<Frame> frame = reader->next();
  if (!frame || reader->skip())
    deck.refuse(key, "must be a table, or an array with one or two axes");
  return std::move(frame->points);
}

FrameSource::FrameSource(deck::Deck& deck, const FileKeys& keys, io::TableOptions table)
    : files_(read_files(deck, keys)),
      format_(io::frame_format_of(files_[0])),
      length_unit_(io::length_unit_of(files_[0])),
      table_options_(std::move(table)),
      description_("from " + files_[0].path.string()) {
  if (files_.size() > 1)
    description_ += fmt::format(" to {}, {} files", files_.back().path.string(), files_.size());
  for (const io::Input& file : files_) {
    const std::optional<std::string> unit = io::length_unit_of(file);
    if (unit == length_unit_) continue;
    deck.refuse(keys.file.path,
                fmt::format("mixes units: {} has lengths in {}, but {} in {}; convert one",
                            files_[0].path.string(), length_unit_.value_or("its own"),
                            file.path.string(), unit.value_or("its own")));
  }
  if (format_ == io::FrameFormat::hdf5) dataset_ = deck.find(keys.dataset).value_or("");
  if (format_ != io::FrameFormat::table) return;
  table_options_.columns = deck.find(keys.columns).value_or(std::vector<std::string>{});
  table_options_.skip_missing = deck.get(keys.skip_missing);
  table_options_.keys = keys.table;
  table_options_.has_header = deck.find(keys.header);
  table_options_.has_comments = deck.find(keys.comments);
  if (const auto mark = deck.find(keys.decimal)) table_options_.decimal_mark = mark->front();
}

void FrameSource::rewind(const FrameRange& range) {
  range_ = range;
  cursor_ = {};
  last_coordinates_.clear();
}

std::string FrameSource::place() const {
  return fmt::format("frame {} of {}", cursor_.in_file - 1, files_[cursor_.file].path.string());
}

std::unique_ptr<io::FrameReader> FrameSource::open(const io::Input& file) const {
  if (io::frame_format_of(file) == io::FrameFormat::table)
    return std::make_unique<TableReader>(file.path, table_options_,
                                         files_.size() == 1 ? &description_ : nullptr);
  std::unique_ptr<io::FrameReader> reader = io::open_frames(file, dataset_);
  if (names_atoms_) reader->name_atoms();
  return reader;
}

bool FrameSource::pass_frame(Cursor& cursor, std::optional<Frame>* decoded,
                             std::set<std::string>& doubts) const {
  for (;; cursor = {cursor.file + 1, nullptr, 0, cursor.passed}) {
    if (!cursor.reader) cursor.reader = open(files_[cursor.file]);
    bool has_frame = false;
    try {
      has_frame = decoded != nullptr ? (*decoded = cursor.reader->next()).has_value()
                                     : cursor.reader->skip();
    } catch (const InputError& error) {
      if (cursor.passed == 0 && format_ != io::FrameFormat::chemfiles) throw;
      throw InputError(
          fmt::format("{} (in its frame {}, from 0{})", error.what(), cursor.in_file,
                      cursor.passed > range_.start
                          ? fmt::format("; points.stop = {} ends before that", cursor.passed)
                          : ""));
    }
    std::ranges::copy(cursor.reader->doubts(), std::inserter(doubts, doubts.end()));
    if (has_frame) return ++cursor.in_file, ++cursor.passed, true;
    if (cursor.file + 1 == files_.size()) return false;
  }
}

bool FrameSource::pass_chosen(Cursor& cursor, std::optional<Frame>* decoded,
                              std::set<std::string>& doubts) const {
  while (cursor.passed < range_.stop) {
    const std::int64_t since_start = cursor.passed - range_.start;
    const bool is_chosen = since_start >= 0 && since_start % range_.stride == 0;
    if (!pass_frame(cursor, is_chosen ? decoded : nullptr, doubts)) break;
    if (is_chosen) return true;
  }
  return false;
}

// A simulation that goes on from a checkpoint often begins with the frame that it ended with.
void FrameSource::check_join(const Frame& frame) {
  if (cursor_.in_file == 1 && !last_coordinates_.empty() &&
      frame.points.coordinates == last_coordinates_)
    doubts_.insert(
        "a file of the trajectory begins with the frame that ends the one before, and such frames "
        "count twice");
  last_coordinates_ = frame.points.coordinates;
}

std::optional<Frame> FrameSource::next() {
  std::optional<Frame> frame;
  pass_chosen(cursor_, &frame, doubts_);
  if (frame && files_.size() > 1) check_join(*frame);
  return frame;
}

bool FrameSource::skip() { return pass_chosen(cursor_, nullptr, doubts_); }

std::int64_t FrameSource::count() const {
  Cursor cursor;
  std::set<std::string> told_when_read;
  std::int64_t count = 0;
  while (pass_chosen(cursor, nullptr, told_when_read)) ++count;
  return count;
}

}  // namespace kernos::pairs
