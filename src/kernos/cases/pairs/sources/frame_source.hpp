// The frames that a deck chooses from one trajectory, which may be several files.
#pragma once

#include <set>

#include "kernos/cases/pairs/keys.hpp"
#include "kernos/formats/points/reader.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::pairs {

struct FrameRange {
  std::int64_t start = 0;
  std::int64_t stop = std::numeric_limits<std::int64_t>::max();
  std::int64_t stride = 1;
};

// Refuses one that cannot be opened.
void require_readable(const deck::Deck& deck, const std::string& key, const io::Input& input);

// Of a table or an array.
Points read_rows(const deck::Deck& deck, const std::string& key, const io::Input& input);

class FrameSource {
 public:
  // `table` has what the caller knows of a table's columns.
  FrameSource(deck::Deck& deck, const FileKeys& keys, io::TableOptions table);

  // From now on.
  void name_atoms() { names_atoms_ = true; }
  void read_column(std::string io::TableOptions::*column, std::string name) {
    table_options_.*column = std::move(name);
  }

  const io::Input& first_file() const { return files_.front(); }
  io::FrameFormat format() const { return format_; }

  void rewind(const FrameRange& range);
  std::optional<Frame> next();
  bool skip();  // false at the end

  // Of the chosen frames. It decodes none, and leaves this source where it is.
  std::int64_t count() const;

  // Of the frame last read, in the whole trajectory.
  std::int64_t number() const { return cursor_.passed - 1; }

  // Such as "frame 3 of FILE", for the same.
  std::string place() const;

  // Such as "from columns x, y of FILE", once a frame has been read.
  const std::string& description() const { return description_; }

  // The one that the file's format prescribes, if any.
  const std::optional<std::string>& length_unit() const { return length_unit_; }

  // Those that have come up since the last call.
  std::set<std::string> take_doubts() { return std::exchange(doubts_, {}); }

 private:
  struct Cursor {
    std::size_t file = 0;
    std::unique_ptr<io::FrameReader> reader{};
    std::int64_t in_file = 0, passed = 0;  // frames
  };

  // Each moves the cursor by one frame of the files, or to the next one that is chosen.
  bool pass_frame(Cursor& cursor, std::optional<Frame>* decoded,
                  std::set<std::string>& doubts) const;
  bool pass_chosen(Cursor& cursor, std::optional<Frame>* decoded,
                   std::set<std::string>& doubts) const;
  std::unique_ptr<io::FrameReader> open(const io::Input& file) const;
  void check_join(const Frame& frame);

  std::vector<io::Input> files_;
  io::FrameFormat format_ = io::FrameFormat::array;  // of the first
  std::optional<std::string> length_unit_;
  std::string dataset_;
  io::TableOptions table_options_;
  bool names_atoms_ = false;
  mutable std::string description_;  // a table's reader completes it

  FrameRange range_;
  Cursor cursor_;
  std::vector<double> last_coordinates_;  // with several files
  std::set<std::string> doubts_;
};

}  // namespace kernos::pairs
