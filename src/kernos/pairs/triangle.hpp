// Sets of pairs, row by row, in exact 64-bit integers.
#pragma once

#include <algorithm>
#include <cstdint>

namespace kernos::pairs {

inline constexpr std::int64_t most_points = 2'000'000'000;

// The rows from `first` up to, but not including, `last`.
struct Band {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// Row i meets the points from column_of(i) to the last: a triangle or a rectangle.
struct PairSet {
  int rows;
  int points;
  int first_column;
  int slope;

  // i < j, in the order of SciPy's condensed matrix.
  static constexpr PairSet within(std::int64_t count) {
    return {static_cast<int>(count), static_cast<int>(count), 1, 1};
  }
  static constexpr PairSet between(std::int64_t first_set, std::int64_t count) {
    return {static_cast<int>(first_set), static_cast<int>(count), static_cast<int>(first_set), 0};
  }
  static constexpr PairSet square(std::int64_t count) {
    return {static_cast<int>(count), static_cast<int>(count), 0, 0};
  }

  constexpr int column_of(int row) const { return first_column + slope * row; }
  constexpr int columns(int row) const { return points - column_of(row); }

  // What a second set's own numbers start from.
  constexpr int column_base() const { return slope == 0 ? first_column : 0; }

  // The number of pairs in the rows before that one.
  constexpr std::int64_t row_start(std::int64_t row) const {
    return row * columns(0) - slope * (row * (row - 1) / 2);
  }
  constexpr std::int64_t size() const { return row_start(rows); }
  constexpr std::int64_t size(Band band) const {
    return row_start(band.last) - row_start(band.first);
  }

  // As many rows from `first` on as hold at most `most_pairs`, but at least one.
  constexpr Band band_from(std::int64_t first, std::int64_t most_pairs) const {
    std::int64_t fits = first + 1;
    for (std::int64_t too_many = std::int64_t{rows} + 1; too_many - fits > 1;) {
      const std::int64_t middle = (fits + too_many) / 2;
      (size({first, middle}) <= most_pairs ? fits : too_many) = middle;
    }
    return {first, fits};
  }

  // One of `parts` bands that hold about as many pairs each.
  constexpr Band share_of(Band band, int part, int parts) const {
    const auto cut = [&](int k) {
      if (k == 0 || k == parts) return k == 0 ? band.first : band.last;
      return std::min(band_from(band.first, size(band) / parts * k).last, band.last);
    };
    return {cut(part), cut(part + 1)};
  }
};

// A band cut into strips of `height` rows. They are numbered longest, shortest, second longest and
// so on, so that any run of them is an equal share of the work.
struct Strips : PairSet {
  int first_row;
  int end_row;
  int height;
  int count;

  constexpr Strips(const PairSet& pairs, Band band, int strip_height)
      : PairSet(pairs),
        first_row(static_cast<int>(band.first)),
        end_row(static_cast<int>(band.last)),
        height(strip_height),
        count((end_row - first_row + height - 1) / height) {}

  constexpr int top_row(int strip) const {
    return first_row + height * (strip % 2 == 0 ? strip / 2 : count - 1 - strip / 2);
  }
  constexpr int bottom_of(int top) const { return top + height < end_row ? top + height : end_row; }
};

}  // namespace kernos::pairs
