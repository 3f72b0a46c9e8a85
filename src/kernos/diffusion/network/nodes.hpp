// Where the nodes of a cut cell lie, which is what makes the scheme of second order.
//
// A node at the cell's centre, even outside its piece, has its value where its neighbours have
// theirs, so the open share of each face gives the right flux along a surface (Ng, Min and Gibou,
// 2009). That suits a piece whose flux runs along the surface: one beside an insulator, a film or a
// poorer conductor. Beside a better conductor the flux runs across. There the node
// moves along the normal towards the centroid, and its links get shorter by as much. That makes
// it conduct too well along the surface, which the better conductor makes up for.
//
// A node that would lie in a held body is seated on its surface. Each neighbour then gets a wall
// that shortens its link to the true distance, much as in Gibou, Fedkiw, Cheng and Kang (2002).
#pragma once

#include "kernos/diffusion/settings.hpp"
#include "kernos/geometry/cuts/cut_cell.hpp"

namespace kernos::diffusion {

// Of a seated node above its surface, in cells.
inline constexpr double seat_height = 1e-4;

class NodePlacer {
 public:
  explicit NodePlacer(const Settings& settings);

  struct Placed {
    Vector3 position{};
    double least_distance = -HUGE_VAL;
    std::optional<Vector3> seat{};  // the normal into the held body that it is seated on

    // To a patch, whose normal leads out of the piece.
    double distance(const Vector3& normal, const Vector3& point) const {
      return std::max(dot(normal, minus(point, position)), least_distance);
    }
  };

  std::vector<Placed> place(const geometry::CutCell& cell) const;

  double distance_to_face(const Vector3& position, int face) const;

  // Of the link between two nodes of one material, in neighbouring cells along the axis.
  double link_length(const Vector3& low, const Vector3& high, int axis) const;

 private:
  double conductivity(int label, const Vector3& normal) const;
  double wanted_move(int own, int other, const Vector3& normal) const;

  const Medium& medium_;
  Vector3 spacing_;
  std::vector<double> films_;  // the greatest transfer coefficient of each label's surface
};

}  // namespace kernos::diffusion
