// The keys that every kind of case has: the precision, and when and where to write.
#pragma once

#include "kernos/cases/kind.hpp"
#include "kernos/run/loop.hpp"

namespace kernos::run {

// With the solver's own keys between the precision and the output.
class RunKeys {
 public:
  explicit RunKeys(const cases::Kind& kind);
  RunKeys(const RunKeys&) = delete;
  RunKeys& operator=(const RunKeys&) = delete;

  const deck::Schema& schema() const { return schema_; }
  const cases::Builder& builder() const { return builder_; }

  Precision read_precision(deck::Deck& deck) const;
  std::optional<io::OutputFolder> read_folder(deck::Deck& deck, io::Path input,
                                              const RunOptions& options) const;
  Intervals read_intervals(deck::Deck& deck) const;
  std::optional<double> read_wall_time(deck::Deck& deck) const { return deck.find(wall_time_); }

 private:
  deck::Schema schema_;
  deck::Key<std::string> precision_;
  cases::Builder builder_;
  deck::Key<std::string> dir_;
  deck::Key<std::int64_t> report_every_;
  deck::Key<std::int64_t> checkpoint_every_;
  deck::Key<double> wall_time_;
  deck::Key<std::int64_t> snapshot_every_;
  deck::Key<bool> snapshots_;
};

}  // namespace kernos::run
