// Error bars from blocks of successive frames. They hold if a block is long enough to forget the
// one before it.
#pragma once

#include <fmt/format.h>

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {

class Blocks {
 public:
  Blocks(deck::Deck& deck, const Key<std::int64_t>& key, Job& job)
      : job_(job), key_(key.path), count_(deck.find(key).value_or(1)) {
    constexpr int most = 1000;
    if (deck.has(key_) && (count_ < 2 || count_ > most))
      deck.refuse(key_, fmt::format("must be from 2 to {}", most));
  }

  int count() const { return static_cast<int>(count_); }

  int of_frame(std::size_t frame) const {
    if (count_ == 1) return 0;
    const std::int64_t frames = job_.source.frame_count();
    if (frames < count_) job_.deck.refuse(key_, fmt::format("is more than the {} frames", frames));
    return static_cast<int>(static_cast<std::int64_t>(frame) * count_ / frames);
  }

  // Of all frames.
  double share_of(int block) const {
    const std::int64_t frames = job_.source.frame_count();
    return static_cast<double>(divide_up((block + 1) * frames, count_) -
                               divide_up(block * frames, count_)) /
           static_cast<double>(frames);
  }

  // The standard error of each entry of curve_of(block); none without blocks. A block that has no
  // value for an entry has no say in it.
  template <class CurveOf>
  std::vector<double> errors(const CurveOf& curve_of) const {
    if (count_ == 1) return {};
    std::vector<std::vector<double>> curves(count_);
    for (int block = 0; block < count_; ++block) curves[block] = curve_of(block);
    std::vector<double> errors(curves[0].size());
    for (std::size_t k = 0; k < errors.size(); ++k) {
      // Welford's running mean and sum of squares.
      double count = 0;
      double mean = 0;
      double squares = 0;
      for (const std::vector<double>& curve : curves) {
        if (!std::isfinite(curve[k])) continue;
        const double step = curve[k] - mean;
        mean += step / ++count;
        squares += step * (curve[k] - mean);
      }
      errors[k] = std::sqrt(squares / (count * (count - 1)));
    }
    return errors;
  }

 private:
  Job& job_;
  std::string key_;
  std::int64_t count_;
};

}  // namespace kernos::pairs
