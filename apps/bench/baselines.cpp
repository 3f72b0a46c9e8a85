#include "baselines.hpp"

#include "kernos/core/hash.hpp"
#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos::bench {
namespace {

Array<double> random_array(std::int64_t count) {
  Array<double> array = allocate<double>("kernos::bench::copied", count);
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

void copy_by_kokkos(const Array<double>& source, const Array<double>& target) {
  Kokkos::deep_copy(Device(), target, source);
}

// For CPUs only.
void copy_by_memcpy(const Array<double>& source, const Array<double>& target) {
  const std::int64_t parts = Device().concurrency();
  const auto count = static_cast<std::int64_t>(source.size());
  const auto copy_part = [&](std::int64_t part) {
    std::copy(source.data() + count * part / parts, source.data() + count * (part + 1) / parts,
              target.data() + count * part / parts);
  };
  Kokkos::parallel_for("kernos::bench::memcpy",
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, parts), copy_part);
}

void fill_box(const Array<float>& array, const Box& box) {
  float* const values = array.data();
  for_each_cell(
      "kernos::bench::fill", box,
      KOKKOS_LAMBDA(const Index3& cell) { values[box.offset_of(cell)] = 1; });
}

template <class Real>
void multiply_and_add(const Array<double>& results) {
  constexpr int chains = on_gpu ? 8 : 320 / sizeof(Real);
  const auto rounds = static_cast<int>(arithmetic_flops / 2 / chains / std::ssize(results));
  for_each_index(
      "kernos::bench::arithmetic", std::ssize(results), KOKKOS_LAMBDA(std::int64_t k) {
        std::array<Real, chains> values{};
        for (int chain = 0; chain < chains; ++chain) values[chain] = static_cast<Real>(k + chain);
        const auto factor = static_cast<Real>(results(k));
        for (int round = 0; round < rounds; ++round) {
          for (Real& value : values) value = multiply_add(value, factor, factor);
        }
        Real sum = 0;
        for (const Real value : values) sum += value;
        if (sum < 0) results(k) = 0;
      });
}

}  // namespace

Work make_arithmetic(Precision precision) {
  const auto run =
      precision == Precision::float32 ? multiply_and_add<float> : multiply_and_add<double>;
  return [run, results = random_array(on_gpu ? 1 << 21 : 1 << 12)](auto times) {
    for (std::int64_t k = 0; k < times; ++k) run(results);
  };
}

Work make_copy(std::int64_t bytes, CopyMethod method) {
  const auto copy =
      std::array{copy_by_kernel, copy_by_kokkos, copy_by_memcpy}.at(static_cast<int>(method));
  return [copy, source = random_array(bytes / 8), target = random_array(bytes / 8)](auto times) {
    for (std::int64_t k = 0; k < times; ++k) copy(source, target);
  };
}

Work make_fill(int side) {
  const Box box{{}, {side, side, 1}};
  return [box, array = allocate<float>("kernos::bench::filled", box.size())](auto times) {
    for (std::int64_t k = 0; k < times; ++k) fill_box(array, box);
  };
}

Work make_exchange(std::vector<Route> routes, int value_bytes) {
  std::int64_t size = 0;
  for (const Route& route : routes)
    size = std::max({size, std::ranges::max(route.owned) + 1, std::ranges::max(route.ghosts) + 1});
  const Array<double> values = allocate_zeros<double>("kernos::bench::values", size);
  return [=, halo = Exchange(std::move(routes), value_bytes)](std::int64_t times) {
    for (std::int64_t k = 0; k < times; ++k) halo.move(values.data(), value_bytes, Towards::ghosts);
  };
}

}  // namespace kernos::bench
