#include "lbm/reference.hpp"

#include <map>

#include "kernos/lbm/units.hpp"
#include "lbm/reference_cumulant.hpp"

namespace kernos::lbm {
namespace {

int rank_of(const Face& face) {
  if (face.kind == FaceKind::velocity) return 3;
  if (face.kind == FaceKind::pressure) return 0;
  if (face.kind == FaceKind::slip) return -1;
  return face.is_still_wall() ? 1 : 2;
}

Index3 upstream(Index3 cell, const Vector3& c) {
  for (int axis = 0; axis < 3; ++axis) cell[axis] -= std::lround(c[axis]);
  return cell;
}

}  // namespace

ReferenceFlow::ReferenceFlow(const Settings& settings,
                             const std::function<Properties(const Index3&)>& properties_of)
    : settings_(settings),
      domain_(settings.grid.domain()),
      labels_(settings.grid, settings.shapes()),
      base_pressure_(Units(settings).base_pressure) {
  const bool flat = settings.lattice == LatticeKind::d2q9;
  std::array weights = flat ? std::array{4.0 / 9, 1.0 / 9, 1.0 / 36, 0.0}
                            : std::array{1.0 / 3, 1.0 / 18, 1.0 / 36, 0.0};
  if (settings.lattice == LatticeKind::d3q27) weights = {8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216};
  visit_cells({{-1, -1, flat ? 0 : -1}, {2, 2, flat ? 1 : 2}}, [&](const Index3& c) {
    const double weight = weights.at(c[0] * c[0] + c[1] * c[1] + c[2] * c[2]);
    if (weight == 0) return;
    directions_.push_back(Grid{.origin = {-0.5, -0.5, -0.5}}.centre(c));
    weights_.push_back(weight);
  });
  visit_cells(domain_, [&](const Index3& cell) {
    Cell& f = cells_.emplace_back(Cell{{}, settings.acceleration, settings.tau});
    if (properties_of)
      f = {{}, properties_of(cell).acceleration, 0.5 + 3 * properties_of(cell).viscosity};
    State state{1, 1, {}};
    for (int axis = 0; axis < settings.grid.dimensions; ++axis) {
      state.velocity[axis] =
          settings.initial_velocity[axis](settings.grid.centre(cell), 0) - f.acceleration[axis] / 2;
    }
    for (std::size_t i = 0; i < weights_.size(); ++i) f.push_back(equilibrium(i, state));
  });
}

// The directions are listed symmetrically about the resting one.
std::size_t ReferenceFlow::reversed(std::size_t i) const { return directions_.size() - 1 - i; }

ReferenceFlow::State ReferenceFlow::state_of(const Cell& f) const {
  State state{};
  for (std::size_t i = 0; i < f.size(); ++i) {
    state.density += f[i];
    for (int axis = 0; axis < 3; ++axis) state.velocity[axis] += f[i] * directions_[i][axis];
  }
  state.inertia = settings_.compressible ? state.density : 1;
  for (int axis = 0; axis < 3; ++axis) {
    state.velocity[axis] = state.velocity[axis] / state.inertia + f.acceleration[axis] / 2;
  }
  return state;
}

double ReferenceFlow::equilibrium(std::size_t i, const State& state) const {
  const double cu = dot(directions_[i], state.velocity);
  return weights_[i] *
         (state.density +
          state.inertia * (3 * cu + 4.5 * cu * cu - 1.5 * dot(state.velocity, state.velocity)));
}

// Iterates tau = tau0 + 3 constant^2 |strain rate|.
double ReferenceFlow::relaxation_time(const Cell& f) const {
  if (settings_.smagorinsky == 0) return f.tau;
  const State state = state_of(f);
  const Vector3& g = f.acceleration;
  double squares = 0;
  visit_cells({{}, {3, 3, 1}}, [&](const Index3& entry) {
    const auto a = entry[0];
    const auto b = entry[1];
    double stress = (state.velocity[a] * g[b] + state.velocity[b] * g[a]) / 2;
    for (std::size_t i = 0; i < f.size(); ++i)
      stress += directions_[i][a] * directions_[i][b] * (f[i] - equilibrium(i, state));
    squares += stress * stress;
  });
  double tau = f.tau;
  for (int round = 0; round < 50; ++round) {
    tau = f.tau + 3 * std::pow(settings_.smagorinsky, 2) * 1.5 / tau * std::sqrt(2 * squares);
  }
  return tau;
}

// An incompressible fluid's excess of density only carries the pressure, and stays at rest.
ReferenceFlow::Cell ReferenceFlow::collide_by_cumulants(const Cell& f) const {
  const State state = state_of(f);
  const double resting = state.density - state.inertia;
  std::vector<double> shares(f.size());
  for (std::size_t i = 0; i < f.size(); ++i)
    shares[i] = (f[i] - weights_[i] * resting) / state.inertia;
  shares = collide_cumulants(directions_, shares,
                             {settings_.grid.dimensions, 1 / relaxation_time(f), f.acceleration});
  Cell after = f;
  for (std::size_t i = 0; i < f.size(); ++i)
    after[i] = state.inertia * shares[i] + weights_[i] * resting;
  return after;
}

ReferenceFlow::Cell ReferenceFlow::collide(const Cell& f) const {
  if (settings_.collision == CollisionKind::cumulant) return collide_by_cumulants(f);
  const State state = state_of(f);
  const double even_rate = 1 / relaxation_time(f);
  const double odd_rate = settings_.collision == CollisionKind::bgk
                              ? even_rate
                              : 1 / (settings_.magic / (f.tau - 0.5) + 0.5);
  const auto force = [&](std::size_t i) {
    const Vector3& c = directions_[i];
    const Vector3& g = f.acceleration;
    return weights_[i] * state.inertia *
           (3 * (dot(c, g) - dot(state.velocity, g)) + 9 * dot(c, state.velocity) * dot(c, g));
  };
  Cell after = f;
  for (std::size_t i = 0; i < f.size(); ++i) {
    const std::size_t k = reversed(i);
    const double off_i = f[i] - equilibrium(i, state) + force(i) / 2;
    const double off_k = f[k] - equilibrium(k, state) + force(k) / 2;
    after[i] = f[i] + force(i) - even_rate * (off_i + off_k) / 2 - odd_rate * (off_i - off_k) / 2;
  }
  return after;
}

double ReferenceFlow::through_face(const Index3& cell, std::size_t i, int face,
                                   const std::vector<Cell>& sent) const {
  const Grid& grid = settings_.grid;
  const Face& condition = settings_.faces[face];
  const Vector3& c = directions_[i];
  const double time = step_ + 0.5;
  const double bounced = sent[domain_.offset_of(cell)][reversed(i)];
  if (condition.kind == FaceKind::pressure || condition.kind == FaceKind::slip) {
    Index3 beside = grid.wrapped(upstream(cell, c));
    Vector3 mirror = c;
    for (int axis = 0; axis < 3; ++axis) {
      if (beside[axis] >= 0 && beside[axis] < grid.cells[axis]) continue;
      if (settings_.faces[2 * axis + (beside[axis] < 0 ? 0 : 1)].kind == FaceKind::slip)
        mirror[axis] *= -1;
      beside[axis] = cell[axis];
    }
    const double copied = sent[domain_.offset_of(beside)]
                              [std::ranges::find(directions_, mirror) - directions_.begin()];
    if (labels_(beside) != 0) return bounced;
    if (condition.kind == FaceKind::slip) return copied;
    Vector3 at = grid.centre(beside);
    at[axis_of(face)] = grid.face_position(face);
    const double density = 1 + 3 * (condition.pressure(at, time) - base_pressure_);
    const std::int64_t source = domain_.offset_of(beside);
    return copied + 2 * weights_[i] * (density - state_of(cells_[source]).density);
  }
  Vector3 at = grid.centre(cell);
  for (int axis = 0; axis < 3; ++axis) at[axis] -= c[axis] / 2;
  Vector3 wall{};
  const bool is_wall = condition.kind == FaceKind::wall;
  for (int axis = 0; axis < 3; ++axis) {
    const int side = 2 * axis + (c[axis] < 0 ? 1 : 0);
    const bool is_on_closed_face = settings_.is_boundary(side) &&
                                   !settings_.faces[side].is_open() &&
                                   at[axis] == grid.face_position(side);
    if (!is_wall || !is_on_closed_face) wall[axis] = condition.velocity[axis](at, time);
  }
  const double density = is_wall ? 1 : state_of(cells_[domain_.offset_of(cell)]).inertia;
  return bounced + 6 * weights_[i] * density * dot(c, wall);
}

double ReferenceFlow::from_body(const Index3& cell, std::size_t i, const Index3& solid,
                                const std::vector<Cell>& sent) const {
  const Grid& grid = settings_.grid;
  const Vector3& c = directions_[i];
  const Vector3 to = grid.centre(solid);
  const Index3 behind = grid.wrapped(upstream(cell, times(c, -1)));
  const Body& body = settings_.bodies[labels_(solid) - 1];
  double q = geometry::wall_fraction(body.shape, grid, plus(to, c), to).value_or(0.5);
  for (const Body& any : settings_.bodies)
    q = std::min(q, geometry::wall_fraction(any.shape, grid, plus(to, c), to).value_or(1));
  const bool is_enclosed = std::ranges::none_of(directions_, [&](const Vector3& way) {
    const Index3 other = grid.wrapped(upstream(cell, way));
    return way != Vector3{} && domain_.contains(other) && labels_(other) == 0;
  });
  if (is_enclosed || !settings_.curved_walls || !domain_.contains(behind) ||
      std::abs(q - 0.5) < 1e-7 || (q < 0.5 && labels_(behind) != 0))
    q = 0.5;

  const double wall = 6 * weights_[i] * dot(c, body.velocity_at(between(plus(to, c), to, q)));
  const Cell& own = sent[domain_.offset_of(cell)];
  q = static_cast<double>(static_cast<float>(q));  // as the solver stores it
  if (q < 0.5)
    return 2 * q * own[reversed(i)] + (1 - 2 * q) * sent[domain_.offset_of(behind)][reversed(i)] +
           wall;
  return (own[reversed(i)] + (2 * q - 1) * own[i] + wall) / (2 * q);
}

double ReferenceFlow::arriving(const Index3& cell, std::size_t i, const std::vector<Cell>& sent) {
  const Index3 source = settings_.grid.wrapped(upstream(cell, directions_[i]));
  const double bounced = sent[domain_.offset_of(cell)][reversed(i)];
  int face = -1;
  for (int axis = 0; axis < 3; ++axis) {
    if (source[axis] >= 0 && source[axis] < domain_.high[axis]) continue;
    const int crossed = 2 * axis + (source[axis] < 0 ? 0 : 1);
    if (face < 0 || rank_of(settings_.faces[crossed]) > rank_of(settings_.faces[face]))
      face = crossed;
  }
  if (face >= 0) {
    const double value = through_face(cell, i, face, sent);
    if (settings_.faces[face].is_open()) inflow_[face] += value - bounced;
    // A body's mirror image takes the momentum, so the body takes its reflection.
    Index3 image = source;
    Vector3 towards = times(directions_[i], -1);
    for (int axis = 0; axis < 3; ++axis) {
      if (source[axis] >= 0 && source[axis] < domain_.high[axis]) continue;
      image[axis] = cell[axis];
      towards[axis] *= -1;
    }
    if (settings_.faces[face].kind == FaceKind::slip && labels_(image) != 0) {
      Vector3& force = loads_[labels_(image) - 1].force;
      force = plus(force, times(towards, 2 * (bounced - weights_[i])));
    }
    return value;
  }
  if (labels_(source) == 0) return sent[domain_.offset_of(source)][i];
  const double value = from_body(cell, i, source, sent);
  Vector3& force = loads_[labels_(source) - 1].force;
  force = minus(force, times(directions_[i], bounced + value - 2 * weights_[i]));
  return value;
}

void ReferenceFlow::advance() {
  loads_.assign(settings_.bodies.size(), {});
  inflow_ = {};
  std::vector<Cell> sent;
  for (const Cell& f : cells_) sent.push_back(collide(f));
  std::vector<Cell> next = cells_;
  visit_cells(domain_, [&](const Index3& cell) {
    for (std::size_t i = 0; i < weights_.size() && labels_(cell) == 0; ++i) {
      next[domain_.offset_of(cell)][i] = arriving(cell, i, sent);
    }
  });
  cells_ = next;
  ++step_;
}

std::vector<double> ReferenceFlow::velocities() const {
  std::vector<double> values;
  visit_cells(domain_, [&](const Index3& cell) {
    const Vector3 u =
        labels_(cell) != 0 ? Vector3{} : state_of(cells_[domain_.offset_of(cell)]).velocity;
    values.insert(values.end(), u.begin(), u.end());
  });
  return values;
}

std::vector<double> ReferenceFlow::pressures() const {
  std::vector<double> values;
  visit_cells(domain_, [&](const Index3& cell) {
    // By their squared distance: the fluid cells' count and their sum of densities.
    std::map<std::int64_t, std::array<double, 2>> around;
    visit_cells({{-1, -1, -1}, {2, 2, 2}}, [&](const Index3& way) {
      const Index3 other = settings_.grid.wrapped(shifted(cell, way));
      if ((labels_(cell) == 0 && way != Index3{}) || !domain_.contains(other) ||
          labels_(other) != 0)
        return;
      auto& [count, sum] = around[way[0] * way[0] + way[1] * way[1] + way[2] * way[2]];
      count += 1;
      sum += state_of(cells_[domain_.offset_of(other)]).density;
    });
    const double density =
        around.empty() ? 1 : around.begin()->second[1] / around.begin()->second[0];
    values.push_back(base_pressure_ + (density - 1) / 3);
  });
  return values;
}

}  // namespace kernos::lbm
