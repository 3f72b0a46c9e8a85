#include "kernos/diffusion/field_solver.hpp"

namespace kernos::diffusion {
namespace {

// Of all nodes.
template <class Real>
Interval range_of_nodes(const FieldView<Real>& field, const Box& owned) {
  const auto found = reduce_nodes<Reduction<1, 2>>(
      "kernos::diffusion::range", field.model, owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1, 2>& partial) {
        partial.raise(0, -field.of(node));
        partial.raise(1, field.of(node));
      });
  return {-found.maximum[0], found.maximum[1]};
}

}  // namespace

template <class Real>
FieldSolver<Real>::FieldSolver(const Settings& settings)
    : settings_(settings),
      model_(settings),
      now_(model_.initial_field(settings)),
      flow_(settings_, model_),
      listed_(model_) {
  // The start may have digits that only the datum has made room for.
  if (follow_field()) model_.initialise(now_, settings);
  model_.follow(0, now_);
  find_bounds();
  outcome_.projection = flow_.flow().projection;
}

template <class Real>
void FieldSolver<Real>::advance(std::int64_t steps) {
  for (const std::int64_t end = step_ + steps; step_ < end;) {
    if (is_new_ || (step_ > 0 && step_ % datum_interval == 0)) follow_field();
    is_as_given_ = false;
    step_ += take_steps(has_datum ? std::min(end - step_, datum_interval - step_ % datum_interval)
                                  : end - step_);
  }
}

template <class Real>
void FieldSolver<Real>::resume_at(std::int64_t step) {
  step_ = step;
  model_.set_time(time_at(step), now_);
  model_.hold(time_at(step), now_);
  model_.follow(time_at(step), now_);
}

template <class Real>
Measurement FieldSolver<Real>::measure(bool with_sketch) const {
  const Grid& grid = settings_.grid;
  const Medium& medium = settings_.medium;
  Measurement result = measure_field(field(), grid, with_sketch);
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if (grid.periodic[axis_of(face)] || settings_.is_driven(face))
      result.face_flows[face] = flow_through(field(), grid, face);
  }
  for (int label = 0; label < std::ssize(medium.materials); ++label) {
    if (medium.materials[label].held_value)
      result.held_flows[label] = flow_out_of(field(), grid, label);
  }
  flow_.measure(now_.data(), result);
  if (medium.any([](const Material& own) { return own.melting.has_value(); }))
    result.melted = Accounts<Real>::melted(field(), settings_);
  return result;
}

template <class Real>
std::vector<BodyState> FieldSolver<Real>::measure_bodies() {
  if (boxes_of_labels_.empty())
    boxes_of_labels_ = boxes_of_labels(settings_.medium, settings_.grid);
  std::vector<BodyState> bodies;
  for (const Box& box : boxes_of_labels_) {
    const auto label = static_cast<int>(bodies.size());
    bodies.push_back(Accounts<Real>::of_body(field(), settings_, label, box));
    if (settings_.medium.materials[label].held_value)
      bodies.back().flow = flow_out_of(field(), settings_.grid, label);
  }
  return bodies;
}

template <class Real>
Gains FieldSolver<Real>::measure_gains() const {
  Gains gains = Accounts<Real>::of_domain(field(), flow_.upwind_of(now_.data()), settings_.grid);
  if (const auto& live = flow_.live()) {
    gains.restored = live->leak_between(now_.data(), now_.data()).rate *
                     settings_.medium.materials[0].capacity * settings_.grid.cell_volume();
    gains.stored += gains.restored;
  }
  return gains;
}

template <class Real>
std::vector<double> FieldSolver<Real>::sample(const std::vector<Index3>& cells) {
  return sampler_.read(cells, settings_.grid.owned, CentreValues<Real>{field()});
}

template <class Real>
std::vector<SpotValue> FieldSolver<Real>::sample_spots(const std::vector<Spot>& spots) {
  return Accounts<Real>::at_spots(field(), settings_.grid, spots);
}

template <class Real>
FieldAccess FieldSolver<Real>::value() const {
  return output("value", 1, [this](const Box& box, void* target) {
    const CentreValues<Real> values{field()};
    is_single() ? read_values<float>(values, box, target)
                : read_values<double>(values, box, target);
  });
}

template <class Real>
FieldAccess FieldSolver<Real>::flux() const {
  return output("flux", 3,
                [this, upwind = flow_.upwind_of(now_.data())](const Box& box, void* target) {
                  is_single() ? read_fluxes<float>(field(), upwind, box, target)
                              : read_fluxes<double>(field(), upwind, box, target);
                });
}

template <class Real>
FieldAccess FieldSolver<Real>::access(const std::string& name, const Array<Real>& member) const {
  const Layout layout = model_.layout();
  return {
      name,
      element_of<Real>(),
      1,
      [&member, layout](const Box& box, void* to) { read_box(member, layout, box, to); },
      [&member, layout](const Box& box, const void* from) { write_box(member, layout, box, from); },
      [&member, this] { model_.spread_to_pieces(member); }};
}

template <class Real>
FieldAccess FieldSolver<Real>::listed_access(const std::string& name, const Array<Real>& member,
                                             double added) {
  FieldAccess list = listed_.of_field(name, member, added);
  list.share = [this, &member, share = list.share] {
    share();
    model_.halo().fill_ghosts(member.data());
    model_.follow(time_at(step_), now_);
    is_as_given_ = step_ == 0;
  };
  return list;
}

// A value that is written by itself is a new start. What follows it in the state then overwrites
// what that has made up.
template <class Real>
std::vector<FieldAccess> FieldSolver<Real>::state_from(FieldAccess value, double added) {
  value.share = [this, share = value.share] {
    share();
    if (settings_.medium.network) model_.hold(time_at(step_), now_);
    model_.follow(time_at(step_), now_);
    find_bounds();
    start_anew();
    is_as_given_ = true;
  };
  std::vector fields{value};
  add_state(fields);
  if (settings_.medium.network) fields.push_back(listed_access("pieces", now_, added));
  if (uses_bounds()) fields.push_back(list_of_numbers("bounds", bounds_));
  return fields;
}

template <class Real>
std::vector<FieldAccess> FieldSolver<Real>::state() {
  FieldAccess whole = access("value", now_);
  if constexpr (has_datum) {
    whole.read = [this](const Box& box, void* target) { read_values<float>(field(), box, target); };
    whole.write = [this, write = whole.write](const Box& box, const void* source) {
      set_datum(0);
      is_new_ = true;
      write(box, source);
    };
  }
  return state_from(whole, datum());
}

template <class Real>
std::vector<FieldAccess> FieldSolver<Real>::stored_state() {
  return state_from(access(datum() == 0 ? "value" : "value_less_datum", now_), 0);
}

template <class Real>
void FieldSolver<Real>::set_datum(double wanted) {
  if (wanted == datum()) return;
  add_to_all(now_, datum() - wanted);
  model_.set_datum(static_cast<Real>(wanted), time_at(step_));
  model_.hold(time_at(step_), now_);
}

template <class Real>
bool FieldSolver<Real>::uses_bounds() const {
  return settings_.method == Method::explicit_steps ? !!settings_.medium.network
                                                    : !!settings_.advection;
}

template <class Real>
void FieldSolver<Real>::find_bounds() {
  if (uses_bounds())
    bounds_ =
        bounds_of_field(settings_, range_of_nodes(FieldSolver::field(), settings_.grid.owned));
}

// Returns whether the datum has moved. A new field also counts the values that it will soon reach.
template <class Real>
bool FieldSolver<Real>::follow_field() {
  if (!has_datum) return false;
  const Interval range = range_of_nodes(FieldSolver::field(), settings_.grid.owned);
  std::vector values{range.low, range.high};
  if (std::exchange(is_new_, false)) {
    for (const Material& own : settings_.medium.materials)
      values.push_back(range.high * std::exp(-own.decay * time_at(datum_interval)));
    for (int face = 0; face < face_count; ++face) {
      const Face& own = settings_.faces[face];
      if (own.kind == FaceKind::value && own.given.is_constant())
        values.push_back(own.given({}, 0));
    }
  }
  const double before = datum();
  const auto [least, greatest] = std::ranges::minmax(values);
  set_datum(static_cast<double>(better_datum(static_cast<float>(before), least, greatest)));
  return datum() != before;
}

template class FieldSolver<float>;
template class FieldSolver<double>;

}  // namespace kernos::diffusion
