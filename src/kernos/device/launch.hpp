// Hands kernels to Kokkos. A GPU gets each kernel itself. A CPU's threads call it through a
// pointer, a row or a share of a list at a time, so that Kokkos's own loops are compiled only once.
#pragma once

#include <string>

#include "kernos/core/box.hpp"
#include "kernos/device/kokkos.hpp"

namespace kernos {

using Extents = std::array<int, 3>;

namespace detail {

// Without the hint a large kernel goes through constant memory, and each launch waits for the last.
template <class Policy>
auto lightweight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Body>
void launch_tiles(const std::string& label, const Box& box, Extents tile, const Body& body) {
  using Tiles =
      Kokkos::MDRangePolicy<Device, Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                            Kokkos::IndexType<int>>;
  // CUDA allows no more blocks than this along y and z, and Kokkos 3 does not check.
  constexpr std::int64_t most_blocks = 65535;
  for (std::int64_t z = box.low[2]; z < box.high[2]; z += most_blocks * tile[2]) {
    for (std::int64_t y = box.low[1]; y < box.high[1]; y += most_blocks * tile[1]) {
      const Tiles tiles({box.low[0], y, z},
                        {box.high[0], std::min(box.high[1], y + most_blocks * tile[1]),
                         std::min(box.high[2], z + most_blocks * tile[2])},
                        {tile[0], tile[1], tile[2]});
      Kokkos::parallel_for(label, lightweight(tiles), body);
    }
  }
}

template <class Body>
void launch_range(const std::string& label, std::int64_t count, const Body& body) {
  using Range = Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, lightweight(Range(0, count)), body);
}

// Refers to a function object, which must outlive it.
template <class... Arguments>
class Callback {
 public:
  template <class Body>
  Callback(const Body& body)
      : body_(&body), call_([](const void* own, Arguments... arguments) {
          (*static_cast<const Body*>(own))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(body_, arguments...); }

 private:
  const void* body_;
  void (*call_)(const void*, Arguments...);
};

// These two exist on CPUs only. The second calls body(begin, end) for a few long runs.
void launch_cpu_tiles(const std::string& label, const Box& box, Extents tile,
                      const Callback<int, int, int>& body);
void launch_cpu_shares(const std::string& label, std::int64_t count,
                       const Callback<std::int64_t, std::int64_t>& body);

}  // namespace detail
}  // namespace kernos
