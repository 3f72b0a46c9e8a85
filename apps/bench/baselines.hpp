// Kernels that do next to nothing, and so show what the machine allows.
#pragma once

#include <cstdint>
#include <functional>

#include "kernos/core/precision.hpp"
#include "kernos/device/exchange.hpp"

namespace kernos::bench {

// Queues some work the given number of times.
using Work = std::function<void(std::int64_t)>;

enum class CopyMethod { kernel, kokkos, memcpy };

Work make_copy(std::int64_t bytes, CopyMethod method);

// Writes side x side floats.
Work make_fill(int side);

// Chains of multiply-adds in registers, `arithmetic_flops` in all.
inline constexpr std::int64_t arithmetic_flops = std::int64_t{1} << 33U;
Work make_arithmetic(Precision precision);

// Packs, stages and unpacks, with no network.
Work make_exchange(std::vector<Route> routes, int value_bytes);

}  // namespace kernos::bench
