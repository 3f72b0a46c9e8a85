#include "kernos/device/launch.hpp"

#ifndef KOKKOS_ENABLE_CUDA
namespace kernos::detail {

void launch_cpu_tiles(const std::string& label, const Box& box, Extents tile,
                      const Callback<int, int, int>& body) {
  launch_tiles(label, box, tile, body);
}

void launch_cpu_shares(const std::string& label, std::int64_t count,
                       const Callback<std::int64_t, std::int64_t>& body) {
  const std::int64_t threads = Device().concurrency();
  launch_range(label, threads,
               [=](std::int64_t k) { body(count * k / threads, count * (k + 1) / threads); });
}

}  // namespace kernos::detail
#endif
