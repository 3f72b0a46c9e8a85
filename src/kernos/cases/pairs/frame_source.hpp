// The frames that a deck chooses from one file.
#pragma once

#include "kernos/cases/pairs/keys.hpp"
#include "kernos/formats/points/reader.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::pairs {

struct Selection {
  std::int64_t start = 0;
  std::int64_t stop = std::numeric_limits<std::int64_t>::max();
  std::int64_t stride = 1;
};

class FrameSource {
 public:
  // `species` is the key of a table's column, if there is one for this file.
  FrameSource(deck::Deck& deck, const FileKeys& keys, const Key<std::string>* species);

  void rewind(const Selection& selection);
  std::optional<Frame> next();

  // Of the frame last read, in the file.
  std::int64_t number() const { return frames_read_ - 1; }

  // Such as "from columns x, y of FILE", once a frame has been read.
  const std::string& description() const { return description_; }

  // The one that the file's format prescribes, if any.
  std::optional<std::string> length_unit() const;

 private:
  std::optional<Frame> read();
  io::Table read_table() const;

  const deck::Deck& deck_;
  io::Input input_;
  bool is_table_ = false;
  std::string dataset_;
  io::TableOptions table_options_;
  std::string description_;

  Selection selection_;
  std::unique_ptr<io::FrameReader> reader_;
  std::int64_t frames_read_ = 0;
};

}  // namespace kernos::pairs
