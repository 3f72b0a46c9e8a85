// The loads on the bodies' surfaces: for the summary, for ParaView, and over the averaging window.
#pragma once

#include "kernos/cases/lbm/motion_report.hpp"

namespace kernos::lbm {

// Device bytes.
double memory_for_surfaces(const Problem& problem, const Links& links);

// For a report that has the surfaces' results.
void warn_of_coarse_walls(const Problem& problem, cases::Report& report);

class Surfaces {
 public:
  // `saved` is what save() gave, if the window goes on from a checkpoint.
  Surfaces(const Problem& problem, const Obstacles& obstacles, const Solver& solver,
           const cases::Json& saved);

  void add_sample() {
    if (!net_.points().empty()) gauge_.add_to_means(++samples_);
  }

  // By the bodies' names. `loads` are their totals.
  cases::Json results(const std::vector<Load>& loads) const;
  std::optional<io::Surface> surface() const;

  cases::Json save() const;
  std::vector<FieldAccess> state();  // the means, if there are any

 private:
  Surfaces(const Problem& problem, const Obstacles& obstacles, const std::vector<WallPoint>& points,
           const Solver& solver);

  io::Surface at_rest() const;
  void add_parts(int body, cases::Json& entry) const;
  void add_fields(const std::string& prefix, const std::vector<WallValues>& at_corners,
                  io::Surface& surface) const;

  const Problem& problem_;
  const Solver& solver_;
  WallGauge gauge_;
  SurfaceNet net_;
  MovingSurfaces moving_;
  std::int64_t samples_ = 0;
};

}  // namespace kernos::lbm
