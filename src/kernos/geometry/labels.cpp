#include "kernos/geometry/labels.hpp"

#include "kernos/core/hash.hpp"
#include "kernos/ranks/decomposition.hpp"
#include "kernos/ranks/host_threads.hpp"

namespace kernos::geometry {

Labels::Labels(const Grid& grid, std::span<const Shape> shapes)
    : box_(grid.with_ghosts()),
      values_(shapes.empty() ? 0 : box_.size()),
      counts_(shapes.size() + 1) {
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    paint(grid, shapes[k], static_cast<std::uint8_t>(k + 1));
  }
  counts_[0] = grid.domain().size();
  if (!shapes.empty()) count(grid);
}

void Labels::count(const Grid& grid) {
  // Several tallies take turns, so that a run of one label does not wait on itself.
  std::array<std::array<std::uint64_t, most_bodies + 1>, 4> tallies{};
  visit_rows(grid.owned, [&](const Index3& first, std::int64_t length) {
    const std::uint8_t* const row = &values_[box_.offset_of(first)];
    for (std::int64_t x = 0; x < length; ++x) ++tallies[x & 3][row[x]];
  });
  for (std::size_t label = 0; label < counts_.size(); ++label) {
    counts_[label] = tallies[0][label] + tallies[1][label] + tallies[2][label] + tallies[3][label];
  }
  ranks::sum(counts_);
}

void Labels::paint(const Grid& grid, const Shape& shape, std::uint8_t label) {
  if (shape.moves) return;
  const auto paint_part = [&](const Box& part, const Index3& shift) {
    std::vector<Box> slabs;
    visit_slabs(part, std::max<std::int64_t>(part.size() / (2 * ranks::cores()), 1 << 20),
                [&](const Box& slab) { slabs.push_back(slab); });
    in_parallel(std::ssize(slabs), [&](std::int64_t k) {
      visit_covered(shape, grid, slabs[k], [&](const Index3& covered) {
        values_[box_.offset_of(shifted(covered, shift))] = label;
      });
    });
  };
  const auto* voxels = std::get_if<Shared<Voxels>>(&shape.form);
  if (voxels == nullptr) return visit_stored_parts(grid, paint_part);
  if (shape.is_inverted) return paint_part(box_, {});
  // An image is large and fine-grained, so it goes a row at a time, with no branch.
  visit_rows(overlap(box_, (*voxels)->box), [&](const Index3& first, std::int64_t length) {
    const std::uint8_t* const chosen = &(*voxels)->chosen[(*voxels)->box.offset_of(first)];
    std::uint8_t* const row = &values_[box_.offset_of(first)];
    std::transform(row, row + length, chosen, row, [label](std::uint8_t old, std::uint8_t is_in) {
      return is_in != 0 ? label : old;
    });
  });
}

std::uint64_t Labels::fingerprint(const Grid& grid) const {
  std::uint64_t sum = 0;
  visit_rows(values_.empty() ? Box{} : grid.owned, [&](const Index3& first, std::int64_t length) {
    const std::uint8_t* const row = &values_[box_.offset_of(first)];
    const std::int64_t start = grid.domain().offset_of(first);
    for (std::int64_t x = 0; x < length; ++x) {
      if (row[x] != 0) sum += random_bits(row[x], start + x);
    }
  });
  return ranks::sum_of(sum);
}

}  // namespace kernos::geometry
