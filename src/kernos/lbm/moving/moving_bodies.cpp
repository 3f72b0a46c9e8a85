#include "kernos/lbm/moving/moving_bodies.hpp"

#include "kernos/lbm/moving/dynamics.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

std::vector<std::optional<Formula>> formulas_of_motion(const Settings& settings) {
  std::vector<std::optional<Formula>> list;
  for (const Body& body : settings.bodies) {
    const Motion motion = body.motion.value_or(Motion{});
    list.insert(list.end(), motion.translate.begin(), motion.translate.end());
    list.insert(list.end(), motion.rotate.begin(), motion.rotate.end());
  }
  return list;
}

std::vector<PartState> first_states(const Settings& settings, const std::vector<Part>& parts) {
  const Units units(settings);
  std::vector<PartState> states(parts.size());
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Body& body = settings.bodies[parts[k].body];
    states[k].now = {parts[k].home, diagonal(1), times(body.velocity, 1 / units.velocity),
                     times(body.angular_velocity, units.time)};
  }
  return states;
}

// For rows of doubles.
template <class Row>
std::vector<Row> summed_over_ranks(const Array<Row>& own) {
  std::vector<Row> all = to_host(own);
  ranks::sum(std::span(reinterpret_cast<double*>(all.data()),
                       all.size() * sizeof(Row) / bytes_of(Element::float64)));
  return all;
}

// Rows of doubles for a checkpoint: it gets `saved`, and gives them back to `target` unless that is
// null.
template <class Row>
FieldAccess list_of_rows(const std::string& name, std::vector<Row> saved, Row* target) {
  const auto rows = std::make_shared<const std::vector<Row>>(std::move(saved));
  return {name,
          Element::float64,
          sizeof(Row) / bytes_of(Element::float64),
          [rows](const Box& box, void* to) {
            std::copy_n(&(*rows)[box.low[0]], box.size(), static_cast<Row*>(to));
          },
          [target](const Box& box, const void* source) {
            if (target != nullptr)
              copy_beside_kernels(source, box.size() * sizeof(Row), target + box.low[0]);
          },
          {},
          {{}, {std::ssize(*rows), 1, 1}},
          true};
}

}  // namespace

// It owns their arrays and orders their kernels.
class ImmersedBodies final : public MovingBodies {
 public:
  ImmersedBodies(const Settings& settings, std::shared_ptr<const MovingParts> on_host);

  std::vector<BodyMotion> motions(std::int64_t step) const override;
  FieldAccess with_labels(FieldAccess labels, std::int64_t step) const override;
  std::vector<FieldAccess> state() override;

  // Public only because nvcc wants that of a function with a kernel in it.
  void begin() const;
  Band find_band() override;
  void find_forces(std::int64_t step, bool is_measured) const override;
  void find_contacts() const;

 private:
  Markers markers() const;
  Dynamics dynamics(bool is_measured) const;
  Vector3 place_of(const Vector3& in_cells) const;

  Grid grid_;
  Units units_;
  unsigned walls_ = 0;
  Vector3 gravity_;
  VectorFormula acceleration_;
  std::shared_ptr<const MovingParts> host_;
  bool has_free_parts_;
  FormulaList formulas_;
  Array<Part> parts_;
  Array<PartState> states_;
  Array<Marker> markers_;
  Array<Reading> readings_;
  Array<Vector3> shortfalls_;
  Array<Chunk> chunks_;
  Array<MarkerSums> chunk_sums_;
  Array<Facet> facets_;
  Array<Patch> patches_;
  Array<int> nearest_facets_;
  Array<ContactSums> contact_sums_;
  Array<unsigned> map_, counts_, offsets_;
  Array<Band::Cell> cells_;
  Array<Band::Push> pushes_;
  Band band_;
};

ImmersedBodies::ImmersedBodies(const Settings& settings, std::shared_ptr<const MovingParts> on_host)
    : grid_(settings.grid),
      units_(settings),
      gravity_(times(settings.gravity, 1 / units_.acceleration)),
      acceleration_(settings.accelerations()),
      host_(std::move(on_host)),
      has_free_parts_(settings.has_free_bodies()),
      formulas_(formulas_of_motion(settings)),
      parts_(to_device("kernos::lbm::parts", host_->parts)),
      states_(to_device("kernos::lbm::part_states", first_states(settings, host_->parts))),
      markers_(to_device("kernos::lbm::markers", host_->markers)),
      readings_(allocate<Reading>("kernos::lbm::readings", std::ssize(markers_))),
      shortfalls_(allocate_zeros<Vector3>("kernos::lbm::shortfalls", std::ssize(markers_))),
      chunks_(to_device("kernos::lbm::chunks", host_->chunks)),
      chunk_sums_(allocate<MarkerSums>("kernos::lbm::chunk_sums", std::ssize(chunks_))),
      facets_(to_device("kernos::lbm::facets", host_->facets)),
      patches_(to_device("kernos::lbm::patches", host_->patches)),
      nearest_facets_(to_device("kernos::lbm::nearest_facets", host_->nearest_facets)),
      contact_sums_(allocate_zeros<ContactSums>("kernos::lbm::contacts",
                                                has_free_parts_ ? std::ssize(parts_) : 0)),
      map_(allocate_zeros<unsigned>("kernos::lbm::band_map", grid_.owned.size())),
      counts_(allocate_zeros<unsigned>("kernos::lbm::band_counts", 2)),
      offsets_(allocate<unsigned>("kernos::lbm::band_offsets", host_->most_cells)),
      cells_(allocate<Band::Cell>("kernos::lbm::band_cells", host_->most_cells)),
      pushes_(allocate<Band::Push>("kernos::lbm::band_pushes", host_->most_cells)),
      band_{grid_.owned,     map_.data(),   counts_.data(), host_->most_cells,
            offsets_.data(), cells_.data(), pushes_.data()} {
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_boundary(face) && !settings.lets_flow_through(face)) walls_ |= bit_of(face);
  }
  begin();
}

Markers ImmersedBodies::markers() const {
  return {grid_, band_, markers_.data(), states_.data(), readings_.data(), shortfalls_.data()};
}

Dynamics ImmersedBodies::dynamics(bool is_measured) const {
  return {parts_.data(),
          states_.data(),
          is_measured ? chunk_sums_.data() : nullptr,
          data_of(contact_sums_),
          formulas_.view(),
          units_.length,
          units_.time,
          gravity_};
}

void ImmersedBodies::begin() const {
  const Dynamics kernel = dynamics(false);
  for_each_index(
      "kernos::lbm::place_bodies", std::ssize(parts_),
      KOKKOS_LAMBDA(std::int64_t k) { kernel.begin(k); });
}

// The two counts take turns, so that no kernel is spent on clearing one.
Band ImmersedBodies::find_band() {
  static const std::string label = "kernos::lbm::find_band";
  static const std::string listing = "kernos::lbm::list_band";
  unsigned* const last = band_.count;
  band_.count = counts_.data() + (last == counts_.data() ? 1 : 0);
  const Markers kernel = markers();
  // A band that fills much of the domain would not stay in a GPU's cache, unless it is in order.
  const bool is_in_order = on_gpu && 16 * band_.capacity > grid_.owned.size();
  for_each_index(
      label, std::ssize(markers_), KOKKOS_LAMBDA(std::int64_t k) {
        if (k == 0) *last = 0;
        kernel.claim_cells(k, !is_in_order);
      });
  for_each_index(
      listing, is_in_order ? grid_.owned.size() : 0, KOKKOS_LAMBDA(std::int64_t k) {
        if (kernel.band.map[k] != 0) kernel.list_cell(static_cast<unsigned>(k));
      });
  return band_;
}

void ImmersedBodies::find_forces(std::int64_t step, bool is_measured) const {
  static const std::string reading = "kernos::lbm::read_markers";
  static const std::string summing = "kernos::lbm::sum_markers";
  static const std::string moving = "kernos::lbm::move_bodies";
  static const std::string spreading = "kernos::lbm::spread_forces";
  static const std::string checking = "kernos::lbm::find_shortfalls";
  is_measured = is_measured || has_free_parts_;
  const Markers kernel = markers();
  for_each_index(
      reading, std::ssize(markers_), KOKKOS_LAMBDA(std::int64_t k) { kernel.read(k); });
  // Every rank holds all bodies, and reads the cells that it owns.
  if (ranks::count() > 1)
    copy_to_device(summed_over_ranks(readings_).data(), std::ssize(readings_), readings_);
  const Chunk* const chunks = chunks_.data();
  MarkerSums* const sums = chunk_sums_.data();
  for_each_index(
      summing, is_measured ? std::ssize(chunks_) : 0,
      KOKKOS_LAMBDA(std::int64_t k) { sums[k] = kernel.sum(chunks[k]); });
  if (has_free_parts_) find_contacts();
  const Dynamics laws = dynamics(is_measured);
  for_each_index(
      moving, std::ssize(parts_),
      KOKKOS_LAMBDA(std::int64_t k) { laws.advance(k, static_cast<double>(step)); });
  for_each_index(
      spreading, std::ssize(markers_), KOKKOS_LAMBDA(std::int64_t k) { kernel.spread(k); });
  for_each_index(
      checking, std::ssize(markers_), KOKKOS_LAMBDA(std::int64_t k) { kernel.find_shortfall(k); });
}

void ImmersedBodies::find_contacts() const {
  static const std::string label = "kernos::lbm::contacts";
  for (const bool only_counts : {true, false}) {
    if (only_counts && facets_.size() == 0) continue;
    const Contacts contacts{
        grid_,          walls_,          parts_.data(),          states_.data(),
        facets_.data(), patches_.data(), nearest_facets_.data(), contact_sums_.data(),
        only_counts};
    const std::int64_t count = std::ssize(patches_);
    for_each_index(
        label, count * std::ssize(parts_),
        KOKKOS_LAMBDA(std::int64_t k) { contacts.meet(k % count, static_cast<int>(k / count)); });
  }
}

Vector3 ImmersedBodies::place_of(const Vector3& in_cells) const {
  return plus(grid_.centre(Index3{}), times(in_cells, units_.length));
}

std::vector<BodyMotion> ImmersedBodies::motions(std::int64_t step) const {
  const std::vector<PartState> states = to_host(states_);
  std::vector<BodyMotion> list;
  for (std::size_t k = 0; k < states.size(); ++k) {
    const Part& part = host_->parts[k];
    const auto& [now, pushing] = std::pair(states[k].now, states[k].pushing);
    // As for a body at rest, the load leaves out what the acceleration does to the fluid inside.
    Wrench load = states[k].load;
    const Vector3 centre = grid_.clamped(place_of(pushing.centre));
    for (int axis = 0; axis < 3 && step > 0; ++axis) {
      load.linear[axis] -= part.volume / units_.acceleration *
                           acceleration_[axis](centre, static_cast<double>(step - 1) * units_.time);
    }
    const Vector3 arm = product(now.turn, part.pivot);
    const Vector3 torque =
        minus(load.angular, cross(product(pushing.turn, part.pivot), load.linear));
    const double power = 0 - dot(load.linear, pushing.velocity) - dot(load.angular, pushing.spin);
    list.push_back({.body = part.body,
                    .home = place_of(plus(part.home, part.pivot)),
                    .position = place_of(plus(now.centre, arm)),
                    .turn = now.turn,
                    .velocity = times(now.velocity_at(arm), units_.velocity),
                    .angular_velocity = times(now.spin, 1 / units_.time),
                    .force = times(load.linear, units_.force),
                    .torque = times(torque, units_.force * units_.length),
                    .power = power * units_.force * units_.velocity,
                    .peak_speed = states[k].peak_speed * units_.velocity,
                    .overlap = states[k].overlap * units_.length});
  }
  return list;
}

FieldAccess ImmersedBodies::with_labels(FieldAccess labels, std::int64_t step) const {
  labels.read = [this, at_rest = labels.read, now = motions(step)](const Box& box, void* target) {
    std::vector<std::uint8_t> bytes(box.size());
    at_rest(box, bytes.data());
    paint_labels(*host_, now, grid_, box, bytes);
    copy_beside_kernels(bytes.data(), box.size(), target);
  };
  return labels;
}

std::vector<FieldAccess> ImmersedBodies::state() {
  return {list_of_rows("moving_bodies", to_host(states_), states_.data()),
          list_of_rows("shortfalls", summed_over_ranks(shortfalls_),
                       ranks::is_first() ? shortfalls_.data() : nullptr)};
}

std::unique_ptr<MovingBodies> make_moving_bodies(const Settings& settings,
                                                 const std::shared_ptr<const MovingParts>& parts) {
  return std::make_unique<ImmersedBodies>(settings, parts);
}

}  // namespace kernos::lbm
