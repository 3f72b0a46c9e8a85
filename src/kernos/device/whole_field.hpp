// Moves a whole field between a solver and a program's array, in either precision, without leaving
// the device.
#pragma once

#include "kernos/core/errors.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/device/reduce.hpp"

namespace kernos {

// target = source + sign * the offset of its component.
template <class To, class From>
Array<To> converted(const Array<From>& source, const std::vector<double>& offsets, double sign) {
  Array<To> target = allocate<To>("kernos::fields::converted", std::ssize(source));
  const Array<double> added = to_device("kernos::fields::offsets", offsets);
  const std::int64_t components = std::ssize(offsets);
  for_each_index(
      "kernos::fields::convert", std::ssize(source), KOKKOS_LAMBDA(std::int64_t k) {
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

inline constexpr std::int64_t cells_in_a_slab = 1 << 21;

template <class Value>
void read_whole(const FieldAccess& field, const Box& domain, const std::vector<double>& offsets,
                Value* target) {
  visit_slabs(domain, cells_in_a_slab, [&](const Box& slab) {
    with_element(field.element, [&]<class Stored>(Stored /*zero*/) {
      const auto stored = allocate<Stored>("kernos::fields::slab", slab.size() * field.components);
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

// Throws an InputError unless all values are finite, and above `bound`.
template <class Value>
Array<Value> checked_copy(const std::string& name, const Value* source, std::int64_t count,
                          double bound = -std::numeric_limits<double>::infinity()) {
  check_memory(static_cast<double>(count * std::int64_t{sizeof(Value)}));
  Array<Value> copy = allocate<Value>("kernos::fields::given", count);
  wait_for_device();
  copy_beside_kernels(source, count * std::int64_t{sizeof(Value)}, copy.data());
  const auto bad = reduce_indices<Reduction<1>>(
      "kernos::fields::find_bad_value", count,
      KOKKOS_LAMBDA(std::int64_t k, Reduction<1> & partial) {
        const auto value = static_cast<double>(copy(k));
        if (!std::isfinite(value) || value <= bound) partial.raise(0, -static_cast<double>(k));
      });
  if (std::isfinite(bad.maximum[0])) {
    throw InputError(
        "entry " + std::to_string(std::llround(-bad.maximum[0])) + " of '" + name +
        "', counted from 0, is not finite" +
        (std::isfinite(bound) ? " and above " + std::to_string(std::llround(bound)) : ""));
  }
  return copy;
}

}  // namespace kernos
