// Makes the triangles of an untidy mesh count once each, and face outwards.
#pragma once

#include "kernos/geometry/meshes/triangle_tree.hpp"

namespace kernos::geometry {

// Also drops those with two equal corners. Returns how many were repeated.
std::int64_t remove_repeats(std::vector<Triangle>& triangles, std::vector<int>& parts);

// Returns how many it has turned over. In a mesh that `was_closed`, each shell that lies in another
// is a cavity; otherwise only one that faces inwards.
std::int64_t orient(TriangleTree& mesh, bool was_closed);

}  // namespace kernos::geometry
