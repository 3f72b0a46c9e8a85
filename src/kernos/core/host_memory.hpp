#pragma once

#include <cstdint>

namespace kernos {

// Bytes that this process can still take, within its control group (a container or batch job).
std::int64_t host_memory_available();

// This process's resident bytes.
std::int64_t host_memory_in_use();

}  // namespace kernos
