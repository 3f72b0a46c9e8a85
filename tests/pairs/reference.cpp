#include "pairs/reference.hpp"

#include "kernos/pairs/random_points.hpp"

namespace kernos::pairs {

double Case::distance(std::int64_t i, std::int64_t j) const {
  const Points& points = sample.points;
  if (metric.kind == MetricKind::cosine) {
    const auto product = [&](std::int64_t a, std::int64_t b) {
      double sum = 0;
      for (int axis = 0; axis < points.dimensions; ++axis)
        sum += points.at(a, axis) * points.at(b, axis);
      return sum;
    };
    return 1 - product(i, j) / std::sqrt(product(i, i) * product(j, j));
  }
  Box images{{}, {1, 1, 1}};
  for (int k = 0; k < 3; ++k) {
    images.low[k] -= cell.periodic[k] ? 6 : 0;
    images.high[k] += cell.periodic[k] ? 6 : 0;
  }
  const bool is_euclidean = metric.kind == MetricKind::euclidean;
  double least = std::numeric_limits<double>::infinity();
  visit_cells(images, [&](const Index3& image) {
    double sum = 0;
    for (int axis = 0; axis < points.dimensions; ++axis) {
      double apart = points.at(i, axis) - points.at(j, axis);
      for (int k = 0; k < 3 && axis < 3; ++k)
        apart += static_cast<double>(image[k]) * cell.vectors[k][axis];
      sum += is_euclidean ? apart * apart : std::abs(apart);
    }
    least = std::min(least, sum);
  });
  return is_euclidean ? std::sqrt(least) : least;
}

std::unique_ptr<Solver> Case::solver(Precision precision) const {
  std::unique_ptr<Solver> solver = make_solver(precision, metric);
  solver->load(sample);
  return solver;
}

Case make_case(Setting setting, std::int64_t count) {
  using enum Setting;
  Case made{{random_points(2 * count, 7)}};
  Points& points = made.sample.points;
  points.dimensions = setting == line ? 1 : (setting == plane ? 2 : (setting == cosine ? 5 : 3));
  points.coordinates.resize(count * points.dimensions);
  for (double& value : points.coordinates) value = 1.2 * value - 0.4;

  Cell& cell = made.cell;
  if (setting == box || setting == slab || setting == cityblock_box)
    cell = {{{{1, 0, 0}, {0, 0.9, 0}, {0, 0, 1.1}}}};
  if (setting == tilted || setting == tilted_slab)
    cell = {{{{1, 0.1, 0}, {1.4, 1, 0.2}, {-0.5, 0.4, 0.9}}}};
  if (setting == slab || setting == tilted_slab) cell.periodic[0] = false;
  made.sample.lattice = lattice_of(cell).value();
  if (setting == cityblock_box) made.metric.kind = MetricKind::cityblock;
  if (setting == cosine) made.metric.kind = MetricKind::cosine;
  if (setting == two_sets) made.sample.first_set = count * 2 / 5;
  return made;
}

std::vector<double> matrix_of(const Case& given, Precision precision, const PairSet& pairs,
                              Band rows) {
  const auto solver = given.solver(precision);
  solver->compute_matrix(pairs, rows);
  return test::read_values(precision == Precision::float32, pairs.size(rows),
                           [&](void* target) { solver->read_matrix(target); });
}

}  // namespace kernos::pairs
