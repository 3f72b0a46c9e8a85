#include "kernos/geometry/percolation.hpp"

#include "kernos/geometry/joints.hpp"

namespace kernos::geometry {
namespace {

// The stretches of unlabelled cells along x in a rank's box, united where they share a face.
class Runs {
 public:
  Runs(const Box& owned, const Labels& labels) : owned_(owned) {
    const std::int64_t rows_per_plane = owned.extent(1);
    visit_rows(owned, [&](const Index3& first, std::int64_t length) {
      const std::int64_t row = std::ssize(row_starts_) - 1;
      add_row(&labels.values()[labels.box().offset_of(first)], length);
      if (first[1] > owned.low[1]) unite_rows(row, row - 1);
      if (first[2] > owned.low[2]) unite_rows(row, row - rows_per_plane);
    });
  }

  void list_parts(const Box& layer, std::int64_t* parts) {
    std::fill_n(parts, layer.size(), no_part);
    visit_rows(layer, [&](const Index3& first, std::int64_t length) {
      const std::int64_t row = owned_.offset_of(first) / owned_.extent(0);
      const std::int64_t left = first[0] - owned_.low[0];
      for (int run = row_starts_[row]; run < row_starts_[row + 1]; ++run) {
        const std::int64_t end = std::min<std::int64_t>(runs_[run].end - left, length);
        for (auto x = std::max<std::int64_t>(runs_[run].begin - left, 0); x < end; ++x)
          parts[layer.offset_of(first) + x] = root_of(run);
      }
    });
  }

 private:
  struct Run {
    int begin, end;
    int link;
  };

  void add_row(const std::uint8_t* row, std::int64_t length) {
    const std::uint8_t* const last = row + length;
    for (const auto* begin = std::find(row, last, 0); begin != last;) {
      const auto* const end = std::find_if(begin, last, [](auto label) { return label != 0; });
      runs_.push_back({static_cast<int>(begin - row), static_cast<int>(end - row),
                       static_cast<int>(runs_.size())});
      begin = std::find(end, last, 0);
    }
    row_starts_.push_back(static_cast<int>(runs_.size()));
  }

  int root_of(int run) {
    while (runs_[run].link != run) run = runs_[run].link = runs_[runs_[run].link].link;
    return run;
  }

  void unite_rows(std::int64_t row, std::int64_t earlier) {
    int a = row_starts_[row];
    int b = row_starts_[earlier];
    while (a < row_starts_[row + 1] && b < row_starts_[earlier + 1]) {
      if (runs_[a].begin < runs_[b].end && runs_[b].begin < runs_[a].end) {
        const auto [low, high] = std::minmax({root_of(a), root_of(b)});
        runs_[high].link = low;
      }
      ++(runs_[a].end < runs_[b].end ? a : b);
    }
  }

  Box owned_;
  std::vector<Run> runs_;
  std::vector<int> row_starts_{0};
};

// Joining both ends to the outside turns a path between them into a loop.
std::vector<Joint> joints_to_outside(const Grid& grid, Runs& runs, int axis) {
  constexpr std::int64_t outside = no_part - 1;
  std::vector<Joint> joints;
  for (const int face : {2 * axis, 2 * axis + 1}) {
    std::vector<std::int64_t> parts(grid.cells_on(face).size());
    runs.list_parts(grid.cells_on(face), parts.data());
    for (const std::int64_t part : parts) {
      if (part != no_part)
        joints.push_back({outside, global_part(part), is_high(face) ? axis : -1});
    }
  }
  return pool_joints(std::move(joints));
}

}  // namespace

bool percolates(const Grid& grid, const Labels& labels, int axis) {
  if (labels.body_count() == 0) return true;
  Runs runs(grid.owned, labels);
  std::vector<Joint> joints = find_joints(
      grid, [&](int face, std::int64_t* parts) { runs.list_parts(grid.layer_on(face), parts); });
  if (!grid.periodic[axis])
    std::ranges::copy(joints_to_outside(grid, runs, axis), std::back_inserter(joints));
  return winds_around(joints, axis);
}

}  // namespace kernos::geometry
