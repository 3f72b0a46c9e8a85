#include "kernos/diffusion/advection/live_flow.hpp"

namespace kernos::diffusion {

template <class Real>
LiveRates<Real>::LiveRates(const Settings& settings, const Model<Real>& model,
                           const FaceRates<Real>& rates)
    : settings_(settings),
      model_(model),
      rates_(rates),
      passages_(find_passages(settings, model.layout())) {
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
  using Sums = Reduction<7, 2>;
  const Layout layout = model_.layout();
  const FaceRates<Real> rates = rates_;
  const std::uint8_t* const passages = passages_.data();
  const linear::RowLayout listed = model_.view().nodes;
  const Sums total =
      reduce_cells<Sums>(
          "kernos::diffusion::leak", settings_.grid.owned,
          KOKKOS_LAMBDA(const Index3& cell, Sums& partial) {
            const Site site = site_at(layout, cell);
            const auto value = static_cast<double>(start[site.offset]);
            const double middle = (value + static_cast<double>(staged[site.offset])) / 2;
            double gain = 0;
            double leaving = 0;
            unroll<face_count>([&](auto face) {
              const auto inward = static_cast<double>(rates.inward(layout, site, face));
              gain += inward;
              if ((site.faces & bit_of(face)) != 0 && inward < 0) leaving -= inward;
            });
            if (passages[site.offset] == 0) return;
            const std::array terms{gain, gain * middle, leaving, leaving * middle};
            unroll<4>([&](auto k) { partial.sum[k] += terms[k]; });
            if (listed.number_of(site.offset) >= 0) return;
            partial.sum[4] += 1;
            partial.sum[5] += value;
            partial.sum[6] += value * value;
            partial.raise(0, -value);
            partial.raise(1, value);
          })
          .over_ranks();
  const auto [gain, gained, leaving, left, count, sum, squares] = total.sum;
  if (count == 0) return {};
  Leak leak{0, leaving > 0 ? left / leaving : sum / count, -total.maximum[0], total.maximum[1]};
  leak.rate = gained - leak.outlet * gain;
  leak.room = (leak.least + leak.greatest) * sum - squares - count * leak.least * leak.greatest;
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
  const Layout layout = model_.layout();
  const std::uint8_t* const passages = passages_.data();
  const linear::RowLayout listed = model_.view().nodes;
  for_each_cell(
      "kernos::diffusion::restore", settings_.grid.owned, KOKKOS_LAMBDA(const Index3& cell) {
        const std::int64_t offset = layout.offset_of(cell);
        const Real value = field[offset];
        const bool takes_part = passages[offset] != 0 && listed.number_of(offset) < 0;
        field[offset] = value + (takes_part ? factor * (value - least) * (greatest - value) : 0);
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
