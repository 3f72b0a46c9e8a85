// A deck's bins, and the counting of a frame's pairs into them by the kernel with the least work.
#pragma once

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {

inline constexpr std::int64_t most_counters = 1 << 22;

// As [low, high), from a key that may give just the high end.
std::optional<std::array<double, 2>> read_range(deck::Deck& deck,
                                                const Key<std::vector<double>>& key);

// Of equal bins.
std::vector<double> edges_of(const Bins& bins);

// The first grows if it must.
void add_to(WeightedCounts& totals, const WeightedCounts& part);

class PairCounter {
 public:
  PairCounter(deck::Deck& deck, const Keys& keys, Job& job);

  // One that has none needs set_range() before its first count.
  bool has_range() const { return has_range_; }
  void set_range(double high);
  void set_species(int count) { bins_.species = count; }
  void count_every_image(bool counts) { counts_images_ = counts; }

  // With uneven edges, only for the layout and the two ends.
  const Bins& bins() const { return bins_; }
  const std::vector<double>& edges() const { return edges_; }
  bool is_logarithmic() const { return is_logarithmic_; }

  // Refuses bins that are too narrow. Returns such as "20 bins from 0 to 5".
  std::string plan(cases::Plan& plan) const;

  // As those of a Task.
  void prepare_frame();
  std::int64_t end() const;
  Band piece_from(std::int64_t first) const;
  WeightedCounts count(Band piece) const;  // over all ranks

 private:
  enum class Kernel { all_pairs, near_pairs, weighted };

  Job& job_;
  std::string bins_key_;
  Bins bins_;
  std::vector<double> edges_;
  bool has_range_ = false, is_even_ = true, is_logarithmic_ = false;
  bool counts_images_ = true;
  bool has_cells_ = false, has_images_ = false;  // in any frame so far
  Kernel kernel_ = Kernel::all_pairs;            // for the present frame
  std::int64_t pieces_ = 0;                      // of a cell list
};

}  // namespace kernos::pairs
