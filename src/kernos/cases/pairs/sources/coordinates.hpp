// What a deck may do to a frame's coordinates before any pair is measured.
#pragma once

#include <string>

#include "kernos/core/frame.hpp"

namespace kernos::pairs {

// The first so many, of the points and of the cell.
void keep_dimensions(Frame& frame, int kept);

// Unit vectors from right ascensions and declinations in degrees. Throws an InputError for a
// declination that cannot be. `place` is for that.
Points directions_of(const Points& sky, const std::string& place);

// As those of a whole survey do when they are in radians.
bool may_be_radians(const Points& sky);

}  // namespace kernos::pairs
