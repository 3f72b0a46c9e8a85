#include "kernos/pairs/lattice.hpp"

#include <utility>

#include "kernos/core/vector.hpp"

namespace kernos::pairs {
namespace {

// Takes whole multiples of a and b, which may be 0, off the vector if that shortens it.
bool shorten(Vector3& vector, const Vector3& a, const Vector3& b) {
  const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 0; };
  const double area = dot(cross(a, b), cross(a, b));
  const std::array<std::array<double, 2>, 4> guesses{
      {{0, 0},
       {share(dot(vector, a), dot(a, a)), 0},
       {0, share(dot(vector, b), dot(b, b))},
       {share(dot(cross(vector, b), cross(a, b)), area),
        share(dot(cross(a, vector), cross(a, b)), area)}}};
  Vector3 best = vector;
  for (const std::array<double, 2>& guess : guesses) {
    visit_cells({{-1, -1, 0}, {2, 2, 1}}, [&](const Index3& step) {
      const auto count = [&](int k) { return std::round(guess[k]) + static_cast<double>(step[k]); };
      const Vector3 tried = minus(vector, plus(times(a, count(0)), times(b, count(1))));
      if (dot(tried, tried) < dot(best, best) * (1 - 1e-12)) best = tried;
    });
  }
  return std::exchange(vector, best) != best;
}

void complete_basis(Lattice& lattice) {
  std::array<Vector3, 3>& basis = lattice.basis;
  const auto unit = [](const Vector3& vector) { return times(vector, 1 / norm(vector)); };
  if (lattice.rank == 1) {
    Vector3 across{};
    across[std::ranges::min(std::array{0, 1, 2}, {},
                            [&](int k) { return std::abs(basis[0][k]); })] = 1;
    basis[1] = unit(cross(basis[0], across));
  }
  if (lattice.rank < 3) basis[2] = unit(cross(basis[0], basis[1]));
}

}  // namespace

double Lattice::volume() const { return std::abs(dot(basis[0], cross(basis[1], basis[2]))); }

double Lattice::unique_range() const {
  double shortest = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < rank; ++axis) shortest = std::min(shortest, norm(basis[axis]));
  return shortest / 2;
}

double Lattice::images_within(double distance) const {
  double count = 1;
  for (int axis = 0; axis < rank; ++axis) count *= 1 + std::floor(2.01 * distance / width(axis));
  return count;
}

double Lattice::width(int axis) const { return 1 / norm(duals[axis]); }

Vector3 Lattice::nearest_image(const Vector3& apart) const {
  Vector3 near = apart;
  for (int k = 0; k < rank; ++k)
    near = minus(near, times(basis[k], std::rint(dot(apart, duals[k]))));
  bool is_within_half = true;
  for (int k = 0; k < rank; ++k) is_within_half &= 4 * dot(near, near) <= dot(basis[k], basis[k]);
  if (is_within_half) return near;
  Vector3 best = near;
  visit_cells({{-1, -1, -1}, {2, 2, 2}}, [&](const Index3& counts) {
    Vector3 image = near;
    for (int k = 0; k < rank; ++k)
      image = plus(image, times(basis[k], static_cast<double>(counts[k])));
    if (dot(image, image) < dot(best, best)) best = image;
  });
  return best;
}

std::optional<Vector3> Lattice::box_lengths() const {
  Vector3 lengths{};
  for (int axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(basis[axis], 0.0) != 2) return std::nullopt;
    for (int k = 0; k < 3; ++k) lengths[k] += std::abs(basis[axis][k]);
  }
  return lengths;
}

std::optional<Lattice> lattice_of(const Cell& cell) {
  if (cell.periodic == std::array<bool, 3>{}) return Lattice{};
  Lattice lattice{.basis = {}};
  std::array<Vector3, 3>& basis = lattice.basis;
  double largest_volume = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!cell.periodic[axis]) continue;
    basis[lattice.rank++] = cell.vectors[axis];
    largest_volume *= norm(cell.vectors[axis]);
  }
  Lattice given = lattice;
  complete_basis(given);
  if (!(given.volume() > 1e-10 * largest_volume) || !std::isfinite(largest_volume))
    return std::nullopt;

  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (int axis = 0; axis < lattice.rank; ++axis)
      has_changed |= shorten(basis[axis], basis[(axis + 1) % 3], basis[(axis + 2) % 3]);
  }
  complete_basis(lattice);
  for (int axis = 0; axis < 3; ++axis) {
    const Vector3 normal = cross(basis[(axis + 1) % 3], basis[(axis + 2) % 3]);
    lattice.duals[axis] = times(normal, 1 / dot(normal, basis[axis]));
  }
  return lattice;
}

}  // namespace kernos::pairs
