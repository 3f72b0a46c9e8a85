// Puts the medium on the device.
#pragma once

#include <numeric>

#include "kernos/core/layout.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/diffusion/model/medium_view.hpp"
#include "kernos/diffusion/model/node_list.hpp"

namespace kernos::diffusion {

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

// Gives all nodes of a cell what its first has, and then each label its number, unless that is
// below 0.
template <class Real>
void paint_field(const Array<Real>& field, const Array<Real>& numbers,
                 const Array<std::uint8_t>& labels, const NodeView& nodes) {
  for_each_index(
      "kernos::diffusion::copy_to_pieces", nodes.all_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const int first = nodes.group(nodes.details[row].cell).first_offset;
        if (nodes.rows[row].offset != first) field(nodes.rows[row].offset) = field(first);
      });
  for_each_index(
      "kernos::diffusion::paint_field", std::ssize(field), KOKKOS_LAMBDA(std::int64_t k) {
        if (numbers(labels(k)) >= 0) field(k) = numbers(labels(k));
      });
  wait_for_device();
}

template <class Real>
class DeviceMedium {
 public:
  DeviceMedium(const Settings& settings, const Layout& layout, const NodeView& nodes = {}) {
    const Medium& medium = settings.medium;
    view_.uniform = properties_of(medium.materials[0]);
    for (int face = 0; face < face_count; ++face) {
      const double factor = settings.exchange_factor(axis_of(face));
      view_.exchange_factors[axis_of(face)] = static_cast<Real>(factor);
      view_.uniform_exchanges[face] =
          static_cast<Real>(medium.materials[0].conductivity[axis_of(face)] * factor);
    }
    if (settings.raw_weights) take_weights(*settings.raw_weights, settings.dt);
    take_conductivities(medium);
    if (!medium.is_uniform()) take_labels(settings, layout, nodes);
    if (medium.has_fields()) take_fields(settings, layout, nodes);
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

  void take_conductivities(const Medium& medium) {
    std::vector<std::array<Real, 3>> by_label;
    std::vector<std::uint8_t> has_law;
    for (const Material& own : medium.materials) {
      by_label.emplace_back();
      for (int axis = 0; axis < 3; ++axis)
        by_label.back()[axis] = static_cast<Real>(Medium::conductivity(own, axis));
      has_law.push_back(own.conductivity_law ? 1 : 0);
    }
    label_conductivities_ = to_device("kernos::diffusion::conductivities", by_label);
    view_.label_conductivities = label_conductivities_.data();
    if (std::ranges::max(has_law) == 0) return;
    has_law_ = to_device("kernos::diffusion::has_law", has_law);
    view_.has_law = has_law_.data();
  }

  void take_labels(const Settings& settings, const Layout& layout, const NodeView& nodes) {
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
    label_pieces(nodes, labels_.data());
    view_.storage = Storage::labels;
    view_.labels = labels_.data();
    view_.label_count = static_cast<int>(by_label.size());
    view_.by_label = by_label_.data();
    view_.pair_exchanges = pair_exchanges_.data();
  }

  void take_fields(const Settings& settings, const Layout& layout, const NodeView& nodes) {
    const Medium& medium = settings.medium;
    const auto add_field = [&](const geometry::Shared<CellValues>& file, int component,
                               bool Material::*takes_file, const auto& number_of) {
      const Array<Real> field = fields_.emplace_back(
          allocate_zeros<Real>("kernos::diffusion::material_field", layout.size));
      if (file) {
        upload(field, settings.grid, layout,
               [&](const Index3& cell) { return file->at(cell, component); });
      }
      std::vector<Real> numbers;
      for (const Material& own : medium.materials)
        numbers.push_back(static_cast<Real>(own.*takes_file ? -1 : number_of(own)));
      paint_field(field, to_device("kernos::diffusion::numbers", numbers), labels_, nodes);
      return field.data();
    };
    view_.storage = Storage::fields;
    for (int axis = 0; axis < 3; ++axis) {
      view_.conductivities[axis] =
          axis < medium.conductivity_components(settings.grid.dimensions)
              ? add_field(medium.conductivity_field, axis, &Material::takes_conductivity_field,
                          [&](const Material& own) { return Medium::conductivity(own, axis); })
              : view_.conductivities[0];
    }
    if (medium.capacity_field || medium.any(&Material::stores_unevenly)) {
      view_.capacities = add_field(medium.capacity_field, 0, &Material::takes_capacity_field,
                                   [](const Material& own) { return Medium::capacity(own); });
    }
  }

  MediumView<Real> view_;
  Array<std::uint8_t> labels_, has_law_;
  Array<Properties<Real>> by_label_;
  Array<std::array<Real, 3>> pair_exchanges_, label_conductivities_;
  std::vector<Array<Real>> fields_;
};

}  // namespace kernos::diffusion
