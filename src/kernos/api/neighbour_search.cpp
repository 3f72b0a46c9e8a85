#include "kernos/api/neighbour_search.hpp"

#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"

namespace kernos {
namespace {

constexpr std::int64_t many_points = 1 << 22;

}  // namespace

void NeighbourSearch::load(const pairs::HeldPoints& held, const std::optional<Cell>& cell,
                           double cutoff) {
  points_ = held.first.count + (held.second ? held.second->count : 0);
  cutoff_ = cutoff;
  if (held.dimensions < 1 || held.dimensions > 3 || points_ > pairs::most_points)
    throw InputError("there must be 0 to 2 billion points, in 1 to 3 dimensions");
  if (!(cutoff >= 0) || std::isinf(cutoff))
    throw InputError("the cutoff must be finite, and 0 or more");
  const std::optional<pairs::Lattice> lattice = cell ? pairs::lattice_of(*cell) : pairs::Lattice{};
  if (!lattice) throw InputError("the box is degenerate: its periodic vectors enclose no volume");
  if (points_ >= many_points)
    check_memory(static_cast<double>((64 + 6 * bytes_of(held.precision)) * points_));
  if (!solver_ || precision_ != held.precision) solver_ = pairs::make_solver(held.precision);
  precision_ = held.precision;
  solver_->load(held, {}, *lattice);
  if (const std::optional<std::int64_t> flawed = solver_->flawed_point()) {
    const bool is_first = *flawed < held.first.count;
    throw InputError("point " + std::to_string(*flawed - (is_first ? 0 : held.first.count)) +
                     (is_first ? "" : " of the second set") + ", counted from 0, is not finite");
  }
}

void NeighbourSearch::release_if_large() {
  if (points_ >= many_points) solver_.reset();
}

std::int64_t NeighbourSearch::count_pairs(const pairs::HeldPoints& held,
                                          const std::optional<Cell>& cell, double cutoff) {
  load(held, cell, cutoff);
  return solver_->count_pairs({cutoff, true});
}

void NeighbourSearch::write_pairs(std::int64_t* numbers, void* distances) {
  if (!solver_) throw InputError("the pairs must be counted before they are written");
  solver_->write_pairs({cutoff_, true}, numbers, distances);
  release_if_large();
}

std::int64_t NeighbourSearch::write_clusters(const pairs::HeldPoints& held,
                                             const std::optional<Cell>& cell, double cutoff,
                                             int least_points, std::int64_t* labels) {
  if (held.second || least_points < 1)
    throw InputError("clusters take one set of points, and min_points of 1 or more");
  load(held, cell, cutoff);
  const std::int64_t count = solver_->write_clusters({cutoff, true}, least_points, labels);
  release_if_large();
  return count;
}

}  // namespace kernos
