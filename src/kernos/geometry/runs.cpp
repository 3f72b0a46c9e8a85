#include "kernos/geometry/runs.hpp"

namespace kernos::geometry {

Runs::Runs(const Grid& grid, const LabelView& labels) : grid_(grid) {
  const Box& owned = grid.owned;
  const std::vector<std::uint8_t> open(labels.values == nullptr ? owned.extent(0) : 0);
  visit_rows(owned, [&](const Index3& first, std::int64_t length) {
    const std::int64_t row = std::ssize(row_starts_) - 1;
    add_row(labels.values == nullptr ? open.data() : &labels.values[labels.box.offset_of(first)],
            length);
    if (first[1] > owned.low[1]) unite_rows(row, row - 1);
    if (first[2] > owned.low[2]) unite_rows(row, row - owned.extent(1));
  });
}

void Runs::list_parts(const Box& layer, std::int64_t* parts) {
  const Box& owned = grid_.owned;
  std::fill_n(parts, layer.size(), no_part);
  visit_rows(layer, [&](const Index3& first, std::int64_t length) {
    const std::int64_t row = owned.offset_of(first) / owned.extent(0);
    const std::int64_t left = first[0] - owned.low[0];
    for (int run = row_starts_[row]; run < row_starts_[row + 1]; ++run) {
      const std::int64_t end = std::min<std::int64_t>(runs_[run].end - left, length);
      for (auto x = std::max<std::int64_t>(runs_[run].begin - left, 0); x < end; ++x)
        parts[layer.offset_of(first) + x] = root_of(run);
    }
  });
}

std::vector<Joint> Runs::joints() {
  return find_joints(
      grid_, [&](int face, std::int64_t* parts) { list_parts(grid_.layer_on(face), parts); });
}

void Runs::visit(const std::function<void(const Index3&, int, int)>& visit) {
  std::size_t row = 0;
  visit_rows(grid_.owned, [&](const Index3& first, std::int64_t /*length*/) {
    for (int run = row_starts_[row]; run < row_starts_[row + 1]; ++run)
      visit(step_along(first, 0, runs_[run].begin), runs_[run].end - runs_[run].begin,
            root_of(run));
    ++row;
  });
}

void Runs::add_row(const std::uint8_t* row, std::int64_t length) {
  const std::uint8_t* const last = row + length;
  for (const auto* begin = std::find(row, last, 0); begin != last;) {
    const auto* const end = std::find_if(begin, last, [](auto label) { return label != 0; });
    runs_.push_back({static_cast<int>(begin - row), static_cast<int>(end - row),
                     static_cast<int>(runs_.size())});
    begin = std::find(end, last, 0);
  }
  row_starts_.push_back(static_cast<int>(runs_.size()));
}

int Runs::root_of(int run) {
  while (runs_[run].link != run) run = runs_[run].link = runs_[runs_[run].link].link;
  return run;
}

void Runs::unite_rows(std::int64_t row, std::int64_t earlier) {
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

}  // namespace kernos::geometry
