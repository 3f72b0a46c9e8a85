// The frames of points that a deck names.
#pragma once

#include "kernos/core/precision.hpp"
#include "kernos/io/table.hpp"
#include "kernos/io/xyz.hpp"
#include "keys.hpp"

namespace kernos::pairs {

struct Survey {
  std::vector<std::int64_t> frame_sizes;
  int dimensions = 3;
  std::uint64_t fingerprint = 0;  // of every coordinate
  std::string description;
};

class PointSource {
 public:
  PointSource(deck::Deck& deck, const Keys& keys);

  // The key to blame for the job's size.
  const std::string& key() const { return key_; }

  // Reads every frame once, so that bad input shows before any work is done.
  Survey survey(Precision precision, double memory_available);

  // Frames are asked for in rising order.
  const Points& frame(std::size_t number);

 private:
  bool read_next_frame();

  const deck::Deck& deck_;
  std::string key_;
  std::optional<std::int64_t> random_count_;
  std::int64_t seed_ = 0;
  io::Path file_;
  bool is_xyz_ = false;
  bool ignores_cell_ = false;
  io::TableOptions table_options_;

  std::optional<io::XyzReader> reader_;
  std::size_t frames_read_ = 0;
  Points points_;
};

}  // namespace kernos::pairs
