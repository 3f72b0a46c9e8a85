// The keys that the driver reads for every app.
#pragma once

#include "kernos/run/loop.hpp"

namespace kernos::run {

class OutputKeys {
 public:
  OutputKeys(deck::Schema& schema, bool has_snapshots);

  OutputFolder read_folder(deck::Deck& deck, const CommandLine& given) const;
  Rhythm read_rhythm(deck::Deck& deck) const;
  std::optional<double> read_wall_time(deck::Deck& deck) const { return deck.find(wall_time_); }

 private:
  deck::Key<std::string> dir_;
  deck::Key<std::int64_t> report_every_;
  deck::Key<std::int64_t> checkpoint_every_;
  deck::Key<double> wall_time_;
  deck::Key<std::int64_t> snapshot_every_;
  deck::Key<bool> snapshots_;
};

}  // namespace kernos::run
