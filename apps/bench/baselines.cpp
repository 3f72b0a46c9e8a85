#include "baselines.hpp"

#include "kernos/core/array.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/core/loops.hpp"

namespace kernos::bench {
namespace {

Array<double> random_array(std::int64_t count) {
  const Array<double> array = allocate<double>("kernos::bench::copied", count);
  for_each_index(
      "kernos::bench::randomise", count,
      KOKKOS_LAMBDA(std::int64_t k) { array(k) = random_unit(1, k); });
  return array;
}

void copy_by_kernel(const Array<double>& source, const Array<double>& target) {
  for_each_index(
      "kernos::bench::copy", static_cast<std::int64_t>(source.size()),
      KOKKOS_LAMBDA(std::int64_t k) { target(k) = source(k); });
}

// The CPU's memcpy bypasses the cache, but has to be spread over the threads by hand.
void copy_by_library(const Array<double>& source, const Array<double>& target) {
  if constexpr (on_gpu) {
    Kokkos::deep_copy(Device(), target, source);
  } else {
    const std::int64_t parts = Device().concurrency();
    const auto count = static_cast<std::int64_t>(source.size());
    for_each_index("kernos::bench::memcpy", parts, [&](auto part) {
      std::copy(source.data() + count * part / parts, source.data() + count * (part + 1) / parts,
                target.data() + count * part / parts);
    });
  }
}

void fill(const Array<float>& array, const Box& box) {
  float* const values = array.data();
  for_each_cell(
      "kernos::bench::fill", box,
      KOKKOS_LAMBDA(const Index3& cell) { values[box.offset_of(cell)] = 1; });
}

}  // namespace

Work make_copy(std::int64_t bytes, CopyMethod method) {
  const auto copy = method == CopyMethod::kernel ? copy_by_kernel : copy_by_library;
  return [copy, source = random_array(bytes / 8), target = random_array(bytes / 8)](auto times) {
    for (std::int64_t k = 0; k < times; ++k) copy(source, target);
  };
}

Work make_fill(int side) {
  const Box box{{}, {side, side, 1}};
  return [box, array = allocate<float>("kernos::bench::filled", box.size())](auto times) {
    for (std::int64_t k = 0; k < times; ++k) fill(array, box);
  };
}

}  // namespace kernos::bench
