// Moves the values of a box, or of a list of cells, between a solver's kernels and other memory.
#pragma once

#include "kernos/core/field_access.hpp"
#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos {

// get(cell, values) fills the `components` values of one cell.
template <class Value, class Get>
void gather_box(const Box& box, int components, const Get& get, void* target) {
  const Array<Value> slab = allocate<Value>("kernos::slab", box.size() * components);
  for_each_cell(
      "kernos::gather_box", box,
      KOKKOS_LAMBDA(const Index3& cell) { get(cell, &slab(box.offset_of(cell) * components)); });
  wait_for_device();
  copy_beside_kernels(slab.data(), slab.size() * sizeof(Value), target);
}

// set(cell, values) takes them.
template <class Value, class Set>
void scatter_box(const Box& box, int components, const Set& set, const void* source) {
  const Array<Value> slab = allocate<Value>("kernos::slab", box.size() * components);
  wait_for_device();
  copy_beside_kernels(source, slab.size() * sizeof(Value), slab.data());
  for_each_cell(
      "kernos::scatter_box", box,
      KOKKOS_LAMBDA(const Index3& cell) { set(cell, &slab(box.offset_of(cell) * components)); });
  wait_for_device();
}

template <class Value, class Get, class Set>
FieldAccess field_of(const std::string& name, int components, const Get& get, const Set& set,
                     const Box& part = {}) {
  return {
      name,
      element_of<Value>(),
      components,
      [=](const Box& box, void* target) { gather_box<Value>(box, components, get, target); },
      [=](const Box& box, const void* source) { scatter_box<Value>(box, components, set, source); },
      {},
      part};
}

// One array for each component, each holding just the box `stored`.
template <class Value>
FieldAccess stored_field(const std::string& name, const Array<Value>& arrays, const Box& stored,
                         int components, const Box& part = {}) {
  const auto get = KOKKOS_LAMBDA(const Index3& cell, Value* values) {
    for (int k = 0; k < components; ++k)
      values[k] = arrays(k * stored.size() + stored.offset_of(cell));
  };
  const auto set = KOKKOS_LAMBDA(const Index3& cell, const Value* values) {
    for (int k = 0; k < components; ++k)
      arrays(k * stored.size() + stored.offset_of(cell)) = values[k];
  };
  return field_of<Value>(name, components, get, set, part);
}

template <class Value>
std::vector<Value> gather_list(const Value* array, const std::vector<std::int64_t>& list) {
  const Array<std::int64_t> entries = to_device("kernos::listed_entries", list);
  const Array<Value> values = allocate<Value>("kernos::listed_values", std::ssize(list));
  for_each_index(
      "kernos::gather_list", std::ssize(list),
      KOKKOS_LAMBDA(std::int64_t k) { values(k) = array[entries(k)]; });
  return to_host(values);
}

template <class Value>
void scatter_list(Value* array, const std::vector<std::int64_t>& list,
                  const std::vector<Value>& source) {
  const Array<std::int64_t> entries = to_device("kernos::listed_entries", list);
  const Array<Value> values = to_device("kernos::listed_values", source);
  for_each_index(
      "kernos::scatter_list", std::ssize(list),
      KOKKOS_LAMBDA(std::int64_t k) { array[entries(k)] = values(k); });
  wait_for_device();
}

// Reads scattered cells, on whichever ranks own them. The list stays on the device, as each report
// asks for the same one.
template <class Sample>
class CellSampler {
 public:
  // get(cell) returns a Sample.
  template <class Get>
  std::vector<Sample> read(const std::vector<Index3>& cells, const Box& owned, const Get& get) {
    if (cells.empty()) return {};
    if (cells != host_cells_) {
      host_cells_ = cells;
      cells_ = to_device("kernos::sampled_cells", cells);
      samples_ = decltype(samples_)("kernos::samples", cells.size());
    }
    const Array<Index3> listed = cells_;
    Sample* const samples = samples_.data();
    for_each_index(
        "kernos::sample", std::ssize(cells), KOKKOS_LAMBDA(std::int64_t k) {
          samples[k] = owned.contains(listed(k)) ? get(listed(k)) : Sample{};
        });
    wait_for_device();
    std::vector<Sample> result(samples, samples + cells.size());
    ranks::merge(std::as_writable_bytes(std::span(result)));
    return result;
  }

 private:
  std::vector<Index3> host_cells_;
  Array<Index3> cells_;
  Kokkos::View<Sample*, StagingSpace> samples_;
};

}  // namespace kernos
