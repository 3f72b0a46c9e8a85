// What moving bodies add to reports and to the file of surfaces.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/surfaces/net.hpp"

namespace kernos::lbm {

void add_motions(const Problem& problem, std::span<const BodyMotion> motions,
                 cases::Report& report);

// Each ball of a free list, for a summary.
void add_balls(const Problem& problem, std::span<const BodyMotion> motions, cases::Json& results);

class MovingSurfaces {
 public:
  MovingSurfaces(const Problem& problem, const Obstacles& obstacles);

  bool is_empty() const { return placed_.empty(); }

  // All corners get a velocity. The moving ones have no number in the other fields.
  void add_to(io::Surface& surface, std::span<const BodyMotion> motions) const;

 private:
  struct Placed {
    std::size_t part;
    std::size_t net;
    Vector3 origin;
    double scale;
  };

  const Grid& grid_;
  std::vector<SurfaceNet> nets_;
  std::vector<Placed> placed_;
};

}  // namespace kernos::lbm
