// The medium as kernels see it. Every exchange is per volume of a cell.
#pragma once

#include <numeric>

#include "kernos/core/layout.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// A hot kernel names the storage when it is compiled; `any` asks while it runs.
enum class Storage { uniform, labels, fields, any };

template <class Real>
struct Properties {
  Real capacity;
  Real inverse_capacity;  // 0 in a held region
  Real decay;
};

// A cell with its label, which is then loaded only once.
struct Place {
  std::int64_t offset;
  int label;
};

template <class Real>
struct MediumView {
  Storage storage = Storage::uniform;
  std::array<Real, 3> exchange_factors{};
  Properties<Real> uniform{};
  std::array<Real, face_count> uniform_exchanges{};

  const std::uint8_t* labels = nullptr;
  int label_count = 1;
  const Properties<Real>* by_label = nullptr;
  const std::array<Real, 3>* pair_exchanges = nullptr;  // [label][neighbour's label]

  std::array<const Real*, 3> conductivities{};
  const Real* capacities = nullptr;  // null when labels suffice

  template <Storage Known>
  KERNOS_INLINE bool is(Storage kind) const {
    return (Known == Storage::any ? storage : Known) == kind;
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Place place(std::int64_t offset) const {
    return {offset, is<Known>(Storage::uniform) ? 0 : read_only(labels[offset])};
  }

  // With the neighbour beyond `face`. The same from both sides, which makes the scheme conserve.
  template <Storage Known = Storage::any>
  KERNOS_INLINE Real exchange(int face, const Place& own, const Place& other) const {
    const int axis = axis_of(face);
    if (is<Known>(Storage::uniform)) return uniform_exchanges[face];
    if (is<Known>(Storage::labels)) {
      return read_only((pair_exchanges + own.label * label_count)[other.label][axis]);
    }
    return exchange_factors[axis] * harmonic_mean(read_only(conductivities[axis][own.offset]),
                                                  read_only(conductivities[axis][other.offset]));
  }

  // What the cell would exchange with its like; nothing in a held region.
  KERNOS_INLINE Real own_exchange(int face, const Place& own) const {
    return exchange(face, own, own);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Real capacity(const Place& own) const {
    if (is<Known>(Storage::uniform)) return uniform.capacity;
    if (is<Known>(Storage::fields) && capacities != nullptr) return capacities[own.offset];
    return read_only(by_label[own.label].capacity);
  }

  KERNOS_INLINE Real inverse_capacity(const Place& own) const {
    if (storage == Storage::uniform) return uniform.inverse_capacity;
    const Real of_label = read_only(by_label[own.label].inverse_capacity);
    if (capacities == nullptr) return of_label;
    return of_label == 0 ? 0 : 1 / read_only(capacities[own.offset]);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Real decay(const Place& own) const {
    return is<Known>(Storage::uniform) ? uniform.decay : read_only(by_label[own.label].decay);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE bool is_held(const Place& own) const {
    return !is<Known>(Storage::uniform) && read_only(by_label[own.label].inverse_capacity) == 0;
  }
};

// Calls run.template operator()<storage>().
template <class Run>
auto with_storage(Storage storage, const Run& run) {
  if (storage == Storage::uniform) return run.template operator()<Storage::uniform>();
  if (storage == Storage::labels) return run.template operator()<Storage::labels>();
  return run.template operator()<Storage::fields>();
}

template <class Value>
void read_box(const Array<Value>& array, const Layout& layout, const Box& box, void* target) {
  gather_box<Value>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Value* value) { *value = array(layout.offset_of(cell)); },
      target);
}

template <class Value>
void write_box(const Array<Value>& array, const Layout& layout, const Box& box,
               const void* source) {
  scatter_box<Value>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, const Value* value) {
        array(layout.offset_of(cell)) = *value;
      },
      source);
}

// Fills an array, ghosts too, from value_of(cell) on the host.
template <class Value, class ValueOf>
void upload(const Array<Value>& array, const Grid& grid, const Layout& layout,
            const ValueOf& value_of) {
  std::vector<Value> values;
  visit_slabs(grid.with_ghosts(), 1 << 22, [&](const Box& slab) {
    values.clear();
    visit_cells(slab,
                [&](const Index3& cell) { values.push_back(static_cast<Value>(value_of(cell))); });
    write_box(array, layout, slab, values.data());
  });
}

template <class Real>
class DeviceMedium {
 public:
  DeviceMedium(const Settings& settings, const Layout& layout) {
    const Medium& medium = settings.medium;
    view_.uniform = properties_of(medium.materials[0]);
    for (int face = 0; face < face_count; ++face) {
      const double factor = settings.exchange_factor(axis_of(face));
      view_.exchange_factors[axis_of(face)] = static_cast<Real>(factor);
      view_.uniform_exchanges[face] =
          static_cast<Real>(medium.materials[0].conductivity[axis_of(face)] * factor);
    }
    if (settings.raw_weights) take_weights(*settings.raw_weights, settings.dt);
    if (!medium.is_uniform()) take_labels(settings, layout);
    if (medium.has_fields()) take_fields(settings, layout);
  }

  const MediumView<Real>& view() const { return view_; }

 private:
  static Properties<Real> properties_of(const Material& material) {
    const double capacity = Medium::capacity(material);
    return {static_cast<Real>(capacity), static_cast<Real>(capacity == 0 ? 0 : 1 / capacity),
            static_cast<Real>(material.decay)};
  }

  // Working on differences keeps a uniform field exactly uniform, however the weights round.
  void take_weights(const Weights& weights, double dt) {
    const auto& neighbours = weights.neighbours;
    const double loss = 1 - std::accumulate(neighbours.begin(), neighbours.end(), weights.centre);
    // Weights that were typed to sum to 1 conserve.
    view_.uniform = {1, 1, static_cast<Real>(std::abs(loss) < 1e-15 ? 0 : loss / dt)};
    for (int face = 0; face < face_count; ++face) {
      view_.uniform_exchanges[face] = static_cast<Real>(neighbours[face] / dt);
    }
  }

  void take_labels(const Settings& settings, const Layout& layout) {
    const Medium& medium = settings.medium;
    std::vector<Properties<Real>> by_label;
    std::vector<std::array<Real, 3>> pairs;
    for (const Material& own : medium.materials) {
      by_label.push_back(properties_of(own));
      for (const Material& other : medium.materials) {
        std::array<Real, 3>& pair = pairs.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
          pair[axis] = static_cast<Real>(
              harmonic_mean(Medium::conductivity(own, axis), Medium::conductivity(other, axis)) *
              settings.exchange_factor(axis));
        }
      }
    }
    by_label_ = to_device("kernos::diffusion::materials", by_label);
    pair_exchanges_ = to_device("kernos::diffusion::pair_exchanges", pairs);
    labels_ = allocate_zeros<std::uint8_t>("kernos::diffusion::labels", layout.size);
    if (medium.materials.size() > 1) {
      const Box& box = medium.labels->box();
      visit_slabs(box, 1 << 24, [&](const Box& slab) {
        write_box(labels_, layout, slab, &medium.labels->values()[box.offset_of(slab.low)]);
      });
    }
    view_.storage = Storage::labels;
    view_.labels = labels_.data();
    view_.label_count = static_cast<int>(by_label.size());
    view_.by_label = by_label_.data();
    view_.pair_exchanges = pair_exchanges_.data();
  }

  void take_fields(const Settings& settings, const Layout& layout) {
    const Medium& medium = settings.medium;
    const Grid& grid = settings.grid;
    const auto add_field = [&](const auto& value_of) {
      fields_.push_back(allocate<Real>("kernos::diffusion::material_field", layout.size));
      upload(fields_.back(), grid, layout, value_of);
      return fields_.back().data();
    };
    view_.storage = Storage::fields;
    for (int axis = 0; axis < 3; ++axis) {
      view_.conductivities[axis] =
          axis < medium.conductivity_components(grid.dimensions)
              ? add_field([&](const Index3& cell) { return medium.conductivity(cell, axis); })
              : view_.conductivities[0];
    }
    if (medium.capacity_field) {
      view_.capacities = add_field([&](const Index3& cell) { return medium.capacity(cell); });
    }
  }

  MediumView<Real> view_;
  Array<std::uint8_t> labels_;
  Array<Properties<Real>> by_label_;
  Array<std::array<Real, 3>> pair_exchanges_;
  std::vector<Array<Real>> fields_;
};

}  // namespace kernos::diffusion
