// Arrays in the device's memory.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "kernos/core/host_memory.hpp"
#include "kernos/device/loops.hpp"
#include "kernos/device/runtime.hpp"

namespace kernos {

template <class Value>
using Array = Kokkos::View<Value*, Device>;

namespace detail {
// Both wait for the kernels before them.
void copy_to_device(const void* source, std::int64_t bytes, void* target);
void copy_to_host(const void* source, std::int64_t bytes, void* target);
}  // namespace detail

// Null for an empty array.
template <class Value>
Value* data_of(const Array<Value>& array) {
  return array.size() > 0 ? array.data() : nullptr;
}

template <class Value>
void fill(const Array<Value>& array, std::type_identity_t<Value> value) {
  Value* const entries = array.data();
  for_each_index(
      "kernos::fill", std::ssize(array), KOKKOS_LAMBDA(std::int64_t k) { entries[k] = value; });
}

template <class Value>
void copy_field(const Array<Value>& source, const Array<Value>& target) {
  for_each_index(
      "kernos::copy_field", std::ssize(source),
      KOKKOS_LAMBDA(std::int64_t k) { target(k) = source(k); });
}

// Leaves the memory untouched, so that the thread that first writes a page gets it nearby.
template <class Value>
Array<Value> allocate(const std::string& label, std::int64_t count) {
  Array<Value> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
  if constexpr (!on_gpu) prefer_huge_pages(array.data(), count * std::int64_t{sizeof(Value)});
  if constexpr (std::is_floating_point_v<Value>) {
    if (allocations_are_poisoned()) {
      fill(array, std::numeric_limits<Value>::quiet_NaN());
      wait_for_device();
    }
  }
  return array;
}

template <class Value>
Array<Value> allocate_zeros(const std::string& label, std::int64_t count) {
  Array<Value> array = allocate<Value>(label, count);
  fill(array, Value{});
  return array;
}

// Grows a scratch array when it must, since allocating on a GPU stalls it.
template <class Value>
void reserve(Array<Value>& array, const std::string& label, std::int64_t count) {
  if (static_cast<std::int64_t>(array.size()) >= count) return;
  array = {};
  array = allocate<Value>(label, count);
}

template <class Value>
void copy_to_device(const Value* source, std::int64_t count, const Array<Value>& target) {
  detail::copy_to_device(source, count * std::int64_t{sizeof(Value)}, target.data());
}

template <class Value>
void copy_to_host(const Array<Value>& source, std::int64_t count, Value* target) {
  detail::copy_to_host(source.data(), count * std::int64_t{sizeof(Value)}, target);
}

template <class Value>
std::vector<Value> to_host(const Array<Value>& array) {
  std::vector<Value> values(array.size());
  copy_to_host(array, std::ssize(values), values.data());
  return values;
}

template <class Value>
Array<Value> to_device(const std::string& label, const std::vector<Value>& values) {
  Array<Value> array = allocate<Value>(label, std::ssize(values));
  copy_to_device(values.data(), std::ssize(values), array);
  return array;
}

}  // namespace kernos
