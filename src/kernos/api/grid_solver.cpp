#include "kernos/api/grid_solver.hpp"

#include "kernos/api/checks.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/reduce.hpp"

namespace kernos {
namespace {

// target = source + sign * the offset of its component.
template <class To, class From>
Array<To> converted(const Array<From>& source, const std::vector<double>& offsets, double sign) {
  Array<To> target = allocate<To>("kernos::api::converted", std::ssize(source));
  const Array<double> added = to_device("kernos::api::offsets", offsets);
  const std::int64_t components = std::ssize(offsets);
  for_each_index(
      "kernos::api::convert", std::ssize(source), KOKKOS_LAMBDA(std::int64_t k) {
        target(k) = static_cast<To>(static_cast<double>(source(k)) + sign * added(k % components));
      });
  wait_for_device();
  return target;
}

// Calls use(zero of the element's type).
template <class Use>
void with_element(Element element, const Use& use) {
  if (element == Element::uint8) return use(std::uint8_t{});
  element == Element::float32 ? use(float{}) : use(double{});
}

constexpr std::int64_t cells_in_a_slab = 1 << 21;

template <class Value>
void read_whole(const FieldAccess& field, const Box& domain, const std::vector<double>& offsets,
                Value* target) {
  visit_slabs(domain, cells_in_a_slab, [&](const Box& slab) {
    with_element(field.element, [&]<class Stored>(Stored /*zero*/) {
      const auto stored = allocate<Stored>("kernos::api::slab", slab.size() * field.components);
      field.read(slab, stored.data());
      copy_beside_kernels(converted<Value>(stored, offsets, 1).data(),
                          stored.size() * sizeof(Value),
                          target + domain.offset_of(slab.low) * field.components);
    });
  });
}

template <class Value>
void write_whole(const FieldAccess& field, const Box& domain, const std::vector<double>& offsets,
                 const Array<Value>& source) {
  visit_slabs(domain, cells_in_a_slab, [&](const Box& slab) {
    with_element(field.element, [&]<class Stored>(Stored /*zero*/) {
      const Array<Value> part(source.data() + domain.offset_of(slab.low) * field.components,
                              slab.size() * field.components);
      field.write(slab, converted<Stored>(part, offsets, -1).data());
    });
  });
}

template <class Value>
Array<Value> finite_copy(const std::string& name, const Value* source, std::int64_t count) {
  check_memory(static_cast<double>(count * std::int64_t{sizeof(Value)}));
  Array<Value> copy = allocate<Value>("kernos::api::given", count);
  wait_for_device();
  copy_beside_kernels(source, count * std::int64_t{sizeof(Value)}, copy.data());
  const double first = -reduce_indices<Reduction<1>>(
                            "kernos::api::find_bad_value", count,
                            KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
                              if (!std::isfinite(copy(k)))
                                partial.raise(0, -static_cast<double>(k));
                            })
                            .maximum[0];
  if (std::isfinite(first)) {
    throw InputError("entry " + std::to_string(std::llround(first)) + " of '" + name +
                     "', counted from 0, is not finite");
  }
  return copy;
}

// Into the four values of each cell that lbm::Solver::set_flow takes.
template <class Value>
void interleave(const Array<Value>& source, int components, const Array<double>& flow) {
  const int first = components == 3 ? 0 : 3;
  for_each_index(
      "kernos::api::interleave", std::ssize(source), KOKKOS_LAMBDA(std::int64_t k) {
        flow(k / components * 4 + first + k % components) = static_cast<double>(source(k));
      });
  wait_for_device();
}

}  // namespace

GridSolver::GridSolver(const diffusion::Settings& settings) : grid_(settings.grid) {
  check_settings(settings);
  diffusion_ = diffusion::make_solver(settings);
}

GridSolver::GridSolver(const lbm::Settings& settings)
    : grid_(settings.grid), lattice_(settings.lattice) {
  check_settings(settings);
  const lbm::Obstacles obstacles(settings);
  lbm::Settings chosen = settings;
  chosen.is_sparse = settings.is_sparse || lbm::prefers_sparse(settings, obstacles.labels);
  check_memory(lbm::memory_needed(chosen, &obstacles));
  flow_ = lbm::make_solver(chosen, obstacles);
}

void GridSolver::step(std::int64_t count) {
  if (count < 0) throw InputError("the number of steps must be 0 or more");
  flow_ ? flow_->advance(count) : diffusion_->advance(count);
}

FieldAccess GridSolver::access(const std::string& field) const {
  std::vector<FieldAccess> all = flow_ ? flow_->fields() : std::vector{diffusion_->flux()};
  if (flow_) all.push_back(flow_->vorticity());
  all.push_back(flow_ ? flow_->state().front() : diffusion_->value());
  std::string names;
  for (const FieldAccess& known : all) {
    if (known.name == field) return known;
    names += " " + known.name;
  }
  throw InputError("there is no field '" + field + "'; this solver has" + names);
}

// Populations are stored less their weights.
std::vector<double> GridSolver::offsets(const std::string& field) const {
  if (field != "populations") return {0};
  std::vector<double> weights;
  for (const lbm::Direction& c : lbm::directions_of(lattice_))
    weights.push_back(lbm::weight_of(lattice_, c));
  return weights;
}

std::array<std::int64_t, 4> GridSolver::extents(const std::string& field) const {
  return {access(field).components, grid_.cells[0], grid_.cells[1], grid_.cells[2]};
}

template <class Value>
void GridSolver::read(const std::string& field, Value* target) const {
  const FieldAccess chosen = access(field);
  if (const auto cell =
          flow_ ? flow_->measure(false).diverged_cell : diffusion_->measure(false).diverged_cell) {
    throw std::runtime_error("the run has diverged in cell (" + std::to_string((*cell)[0]) + ", " +
                             std::to_string((*cell)[1]) + ", " + std::to_string((*cell)[2]) +
                             "), counted from 0; shorten the step");
  }
  read_whole(chosen, grid_.domain(), offsets(field), target);
}

template <class Value>
void GridSolver::write(const std::string& field, const Value* source) {
  const int components = access(field).components;
  const bool is_state = field == "value" || field == "populations";
  if (!is_state && field != "velocity" && field != "pressure")
    throw InputError("the field '" + field + "' can only be read");
  const Box domain = grid_.domain();
  const Array<Value> given = finite_copy(field, source, domain.size() * components);
  if (diffusion_) {
    // An implicit step also looks at the field before.
    for (const FieldAccess& state : diffusion_->state()) write_whole(state, domain, {0}, given);
    return diffusion_->resume_at(diffusion_->step());
  }
  if (is_state) {
    flow_->resume_at(flow_->step());
    return write_whole(access(field), domain, offsets(field), given);
  }
  check_memory(56 * static_cast<double>(domain.size()));
  const FieldAccess other = access(field == "velocity" ? "pressure" : "velocity");
  const auto kept = allocate_zeros<double>("kernos::api::kept", domain.size() * other.components);
  if (!flow_->measure(false).diverged_cell) read_whole(other, domain, {0}, kept.data());
  const auto both = allocate<double>("kernos::api::flow", 4 * domain.size());
  interleave(given, components, both);
  interleave(kept, other.components, both);
  flow_->set_flow(both.data());
}

template void GridSolver::read(const std::string&, float*) const;
template void GridSolver::read(const std::string&, double*) const;
template void GridSolver::write(const std::string&, const float*);
template void GridSolver::write(const std::string&, const double*);

}  // namespace kernos
