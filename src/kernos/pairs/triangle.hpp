// The pairs i < j of n points, row by row, in exact 64-bit integers.
#pragma once

#include <cstdint>

namespace kernos::pairs {

inline constexpr std::int64_t most_points = 2'000'000'000;

// The number of pairs in the rows before row i.
constexpr std::int64_t row_start(std::int64_t n, std::int64_t i) { return i * (2 * n - i - 1) / 2; }

constexpr std::int64_t pair_count(std::int64_t n) { return row_start(n, n); }

// The place of the pair i < j in SciPy's condensed matrix.
constexpr std::int64_t condensed_index(std::int64_t n, std::int64_t i, std::int64_t j) {
  return row_start(n, i) + j - i - 1;
}

// The rows from `first` up to, but not including, `last`.
struct Band {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

constexpr std::int64_t pair_count(std::int64_t n, Band band) {
  return row_start(n, band.last) - row_start(n, band.first);
}

// As many rows from `first` on as hold at most `most_pairs`, but at least one.
constexpr Band band_from(std::int64_t n, std::int64_t first, std::int64_t most_pairs) {
  std::int64_t fits = first + 1;
  for (std::int64_t too_many = n + 1; too_many - fits > 1;) {
    const std::int64_t middle = (fits + too_many) / 2;
    (pair_count(n, {first, middle}) <= most_pairs ? fits : too_many) = middle;
  }
  return {first, fits};
}

// A band cut into strips of `height` rows. They are numbered longest, shortest, second longest and
// so on, so that any run of them is an equal share of the work.
struct Strips {
  int points;
  int first_row;
  int end_row;
  int height;
  int count;

  constexpr Strips(std::int64_t n, Band band, int strip_height)
      : points(static_cast<int>(n)),
        first_row(static_cast<int>(band.first)),
        end_row(static_cast<int>(band.last)),
        height(strip_height),
        count((end_row - first_row + height - 1) / height) {}

  constexpr int top_row(int strip) const {
    return first_row + height * (strip % 2 == 0 ? strip / 2 : count - 1 - strip / 2);
  }

  // The columns j > row.
  constexpr int columns(int row) const { return points - row - 1; }
};

}  // namespace kernos::pairs
