// Threads for set-up work on the host, which a GPU build's Kokkos does not offer.
#pragma once

#include <cstdint>
#include <functional>

namespace kernos {

// Calls work(0) ... work(count - 1) on this rank's cores, in any order. Passes on what they throw.
void in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work);

}  // namespace kernos
