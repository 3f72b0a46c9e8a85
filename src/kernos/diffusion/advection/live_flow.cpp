#include "kernos/diffusion/advection/live_flow.hpp"

namespace kernos::diffusion {
namespace {

// So large a sum leaves a GPU few threads, so each loads several cells before it waits.
template <class Real>
struct LeakSums {
  static constexpr int at_once = on_gpu ? 6 : 1;
  using Sums = Reduction<7, 2>;

  Layout layout;
  FaceRates<Real> rates;
  const std::uint8_t* passages;
  const Real* gains;
  const Real* start;
  const Real* staged;
  double level;  // that values are counted from, so that their squares keep their digits

  KERNOS_INLINE std::int64_t count() const { return divide_up<std::int64_t>(layout.size, at_once); }

  KERNOS_INLINE void operator()(std::int64_t first, Sums& partial) const {
    std::array<unsigned, at_once> bits{};
    std::array<std::array<Real, 3>, at_once> values{};
    unroll<at_once>([&](auto k) {
      const std::int64_t offset = first + k * count();
      if (offset >= layout.size) return;
      bits[k] = passages[offset];
      values[k] = {gains[offset], start[offset], staged[offset]};
    });
    keep_loads_above();
    unroll<at_once>([&](auto k) {
      if (bits[k] != 0) add(first + k * count(), bits[k], as_vector(values[k]), partial);
    });
  }

  KERNOS_INLINE void add(std::int64_t offset, unsigned bits, const Vector3& values,
                         Sums& partial) const {
    const double gain = values[0];
    const double value = values[1] - level;
    const double middle = (value + (values[2] - level)) / 2;
    partial.sum[0] += gain;
    partial.sum[1] += gain * middle;
    if ((bits & is_on_open_bit) != 0) {
      const Site site = site_at(layout, layout.cell_at(offset));
      unroll<face_count>([&](auto face) {
        if ((site.faces & bit_of(face)) == 0) return;
        const double leaving =
            std::max(-static_cast<double>(rates.inward(layout, site, face)), 0.0);
        partial.sum[2] += leaving;
        partial.sum[3] += leaving * middle;
      });
    }
    if ((bits & is_whole_bit) == 0) return;
    partial.sum[4] += 1;
    partial.sum[5] += value;
    partial.sum[6] += value * value;
    partial.raise(0, -value);
    partial.raise(1, value);
  }
};

}  // namespace

template <class Real>
LiveRates<Real>::LiveRates(const Settings& settings, const Model<Real>& model,
                           const FaceRates<Real>& rates)
    : settings_(settings),
      model_(model),
      rates_(rates),
      gains_(allocate_zeros<Real>("kernos::diffusion::divergence", model.layout().size)),
      passages_(find_passages(settings, model.layout(), model.view().nodes)) {
  for (Array<Real>& component : velocity_)
    component = allocate_zeros<Real>("kernos::diffusion::velocity", model.layout().size);
}

template <class Real>
std::array<DeviceField, 3> LiveRates<Real>::velocity() const {
  const auto field = [&](int axis) {
    return DeviceField{velocity_[axis].data(), sizeof(Real) == 4, model_.layout()};
  };
  return {field(0), field(1), field(2)};
}

template <class Real>
std::array<const Real*, 3> LiveRates<Real>::velocities() const {
  return {velocity_[0].data(), velocity_[1].data(), velocity_[2].data()};
}

template <class Real>
double LiveRates<Real>::take_velocity() const {
  const int dimensions = settings_.grid.dimensions;
  for (int axis = 0; axis < dimensions; ++axis) model_.halo().fill_ghosts(velocity_[axis].data());
  const double fastest = set_rates();
  for (int axis = 0; axis < dimensions; ++axis) model_.halo().fill_ghosts(rates_.arrays[axis]);
  return fastest + (settings_.medium.has_eddies ? set_eddies() : 0);
}

template <class Real>
double LiveRates<Real>::set_rates() const {
  const Layout layout = model_.layout();
  const FaceRates<Real> rates = rates_;
  const std::array<const Real*, 3> velocity = velocities();
  const std::uint8_t* const passages = passages_.data();
  Real* const gains = gains_.data();
  std::array<Real, 3> factors{};
  for (int axis = 0; axis < 3; ++axis)
    factors[axis] = static_cast<Real>(0.5 / settings_.grid.spacing[axis]);
  return reduce_cells<Reduction<1>>(
             "kernos::diffusion::live_rates", settings_.grid.owned,
             KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
               const Site site = site_at(layout, cell);
               const unsigned open = read_only(passages[site.offset]);
               std::array<Real, face_count> own{};
               Real sizes = 0;
               unroll<face_count>([&](auto face) {
                 const Real* const along = velocity[axis_of(face)];
                 const Real sum =
                     read_only(along[site.offset]) + read_only(along[site.beyond(face)]);
                 own[face] = (open & bit_of(face)) != 0 ? factors[axis_of(face)] * sum : 0;
                 sizes += std::abs(own[face]);
               });
               unroll<face_count>([&](auto face) {
                 if (is_high(face) || (site.faces & bit_of(face)) != 0)
                   rates.at(layout, site, face) = own[face];
               });
               gains[site.offset] = (own[0] - own[1]) + (own[2] - own[3]) + (own[4] - own[5]);
               partial.raise(0, static_cast<double>(sizes));
             })
      .over_ranks()
      .maximum[0];
}

// Smagorinsky's, from the velocity's differences.
template <class Real>
double LiveRates<Real>::set_eddies() const {
  const Grid& grid = settings_.grid;
  const Layout layout = model_.layout();
  const MediumView<Real> medium = model_.view().medium;
  const std::array<const Real*, 3> velocity = velocities();
  const Material& fluid = settings_.medium.materials[0];
  const int components = settings_.medium.conductivity_components(grid.dimensions);
  const auto factor =
      static_cast<Real>(fluid.capacity * settings_.advection.value().live.value().eddy_factor /
                        (2 * grid.spacing[0]));
  const double most = reduce_cells<Reduction<1>>(
                          "kernos::diffusion::eddies", grid.owned,
                          KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
                            const Site site = site_at(layout, cell);
                            const auto change = [&](int of, int along) {
                              return read_only(velocity[of][site.beyond(2 * along + 1)]) -
                                     read_only(velocity[of][site.beyond(2 * along)]);
                            };
                            Real squares = 0;
                            unroll<3>([&](auto a) {
                              const Real shear = change(a, (a + 1) % 3) + change((a + 1) % 3, a);
                              squares += 2 * change(a, a) * change(a, a) + shear * shear;
                            });
                            const Real added = factor * std::sqrt(squares);
                            if (medium.place(site.offset).label != 0) return;
                            unroll<3>([&](auto axis) {
                              if (axis < components)
                                medium.conductivities[axis][site.offset] =
                                    medium.label_conductivities[0][axis] + added;
                            });
                            partial.raise(0, static_cast<double>(added));
                          })
                          .over_ranks()
                          .maximum[0];
  for (int axis = 0; axis < components; ++axis)
    model_.halo().fill_ghosts(medium.conductivities[axis]);
  // A wall is half a cell away, and so counts twice.
  return 3 * grid.dimensions * std::max(most, 0.0) / fluid.capacity * settings_.exchange_factor(0);
}

template <class Real>
Leak LiveRates<Real>::leak_between(const Real* start, const Real* staged) const {
  const double first = settings_.initial_value(settings_.grid.centre(Index3{}), 0);
  const double level = std::isfinite(first) ? first - static_cast<double>(model_.view().datum) : 0;
  const LeakSums<Real> kernel{model_.layout(), rates_, passages_.data(), gains_.data(), start,
                              staged,          level};
  const auto total = reduce_indices<typename LeakSums<Real>::Sums>("kernos::diffusion::leak",
                                                                   kernel.count(), kernel)
                         .over_ranks();
  const auto [gain, gained, leaving, left, count, sum, squares] = total.sum;
  if (count == 0) return {};
  Leak leak{0, leaving > 0 ? left / leaving : sum / count, -total.maximum[0], total.maximum[1]};
  leak.rate = gained - leak.outlet * gain;
  leak.room = (leak.least + leak.greatest) * sum - squares - count * leak.least * leak.greatest;
  for (double* const value : {&leak.outlet, &leak.least, &leak.greatest}) *value += level;
  return leak;
}

template <class Real>
double LiveRates<Real>::restore(const Leak& leak, double amount, Real* field) const {
  if (!(leak.room > 0 && leak.greatest > leak.least)) return amount;
  // More would take some value past an extreme.
  const double most = leak.room / (leak.greatest - leak.least);
  const double added = std::min(std::max(amount, -most), most);
  const auto factor = static_cast<Real>(added / leak.room);
  if (!std::isfinite(factor)) return amount;
  const auto least = static_cast<Real>(leak.least);
  const auto greatest = static_cast<Real>(leak.greatest);
  const std::uint8_t* const passages = passages_.data();
  for_each_index(
      "kernos::diffusion::restore", std::ssize(passages_), KOKKOS_LAMBDA(std::int64_t k) {
        const Real value = field[k];
        const Real gain = factor * (value - least) * (greatest - value);
        field[k] = (passages[k] & is_whole_bit) != 0 ? value + gain : value;
      });
  return amount - added;
}

template <class Real>
void LiveRates<Real>::close_balance(const Real* field, Measurement& result) const {
  double kept = 0;
  int outlet = -1;
  for (int face = 0; face < face_count; ++face) {
    if (settings_.grid.periodic[axis_of(face)] || !settings_.passes_flow(face)) continue;
    kept += result.carried[face].discharge;
    if (outlet < 0 || result.carried[face].discharge < result.carried[outlet].discharge)
      outlet = face;
  }
  if (kept == 0) return;
  const double amount =
      kept * (leak_between(field, field).outlet + static_cast<double>(model_.view().datum));
  result.carried[outlet].discharge -= kept;
  result.carried[outlet].amount -= amount;
  result.face_flows[outlet] -= settings_.medium.materials[0].capacity * amount;
}

template class LiveRates<float>;
template class LiveRates<double>;

}  // namespace kernos::diffusion
