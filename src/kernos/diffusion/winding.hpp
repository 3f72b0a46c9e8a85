#pragma once

#include <cstdint>
#include <span>

namespace kernos::diffusion {

// Two parts of the medium that meet across a pair of periodic faces.
struct Crossing {
  std::int64_t from;
  std::int64_t to;
};

// Whether some closed path crosses more often one way than the other, and so leads on for ever.
bool winds_around(std::span<const Crossing> crossings);

}  // namespace kernos::diffusion
