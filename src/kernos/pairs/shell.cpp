#include "kernos/pairs/shell.hpp"

#include "kernos/core/vector.hpp"

namespace kernos::pairs {
namespace {

// Cells at least a radius wide, which wrap around along every axis. Along an open one that only
// adds candidates.
class WrappingGrid {
 public:
  WrappingGrid(const Lattice& lattice, double radius) {
    constexpr double most_cells = 32;
    for (int k = 0; k < 3; ++k) {
      const bool is_period = k < lattice.rank;
      const double count =
          is_period ? std::min(std::floor(lattice.width(k) / radius), most_cells) : most_cells;
      box.high[k] = count < 3 ? 1 : static_cast<std::int64_t>(count);
      directions_[k] = times(lattice.duals[k], is_period ? count : 1 / radius);
      around.low[k] = count < 3 ? 0 : -1;
      around.high[k] = count < 3 ? 1 : 2;
    }
  }

  Index3 cell_of(const Vector3& place) const {
    Index3 cell{};
    for (int k = 0; k < 3; ++k)
      cell[k] = static_cast<std::int64_t>(
          std::floor(std::clamp(dot(place, directions_[k]), -1e15, 1e15)));
    return cell;
  }

  std::int64_t offset_of(Index3 cell, const Index3& step = {}) const {
    for (int k = 0; k < 3; ++k)
      cell[k] = ((cell[k] + step[k]) % box.high[k] + box.high[k]) % box.high[k];
    return box.offset_of(cell);
  }

  Box box{}, around{};

 private:
  std::array<Vector3, 3> directions_{};
};

}  // namespace

std::vector<bool> within_shell(const Points& points, const Lattice& lattice,
                               const std::vector<int>& centres, double radius) {
  std::vector<bool> is_within(points.size());
  if (!(radius > 0)) return is_within;
  // Each cell lists the centres in all those around it, so that a far point takes just one look.
  const WrappingGrid grid(lattice, 1.000001 * radius);
  std::vector<std::vector<int>> candidates(grid.box.size());
  for (const int centre : centres) {
    const Index3 cell = grid.cell_of(points.place(centre));
    visit_cells(grid.around, [&](const Index3& step) {
      candidates[grid.offset_of(cell, step)].push_back(centre);
    });
  }
  for (std::int64_t k = 0; k < points.size(); ++k) {
    const Vector3 place = points.place(k);
    is_within[k] =
        std::ranges::any_of(candidates[grid.offset_of(grid.cell_of(place))], [&](int centre) {
          return norm(lattice.nearest_image(minus(place, points.place(centre)))) < radius;
        });
  }
  return is_within;
}

}  // namespace kernos::pairs
