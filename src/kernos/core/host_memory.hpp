#pragma once

#include <cstdint>

namespace kernos {

// Bytes that this process can still take, within its control group (a container or batch job).
std::int64_t host_memory_available();

// This process's resident bytes.
std::int64_t host_memory_in_use();

// Asks for large pages under an untouched array: prefetching stops at the end of each page.
void prefer_huge_pages(void* start, std::int64_t bytes);

}  // namespace kernos
