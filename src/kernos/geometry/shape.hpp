// Any solid that a deck can describe.
#pragma once

#include <memory>
#include <span>
#include <variant>

#include "kernos/geometry/mesh.hpp"
#include "kernos/geometry/packing.hpp"

namespace kernos::geometry {

// Cells chosen from an image, as far as a rank stores them: its ghosts beyond a periodic face too.
struct Voxels {
  Box box;
  std::vector<std::uint8_t> chosen;
  Box whole = box;  // the image's place in the domain
};

template <class Large>
using Shared = std::shared_ptr<const Large>;

struct Shape {
  std::variant<Block, Sphere, Cylinder, Shared<Packing>, Shared<Mesh>, Shared<Voxels>> form;
  bool is_inverted = false;  // the solid is all that lies outside the form, as around a pipe
  bool moves = false;  // so it holds no cell and no point; its solver follows it by other means

  bool is_image() const { return std::holds_alternative<Shared<Voxels>>(form); }

  // An image or a packing, and not one object.
  bool is_medium() const { return is_image() || std::holds_alternative<Shared<Packing>>(form); }

  // Or null.
  const Mesh* mesh() const {
    const auto* shared = std::get_if<Shared<Mesh>>(&form);
    return shared != nullptr ? shared->get() : nullptr;
  }
};

// Of the form, whether inverted or not.
Block bounds_of(const Shape& shape, const Grid& grid);

// The same solid for other cells. An image has none but its own, and a mesh may be out of reach.
std::optional<Shape> on_other_grid(const Shape& shape, const Grid& grid);

// Visits the cells of a box whose centres the solid holds, some perhaps twice.
void visit_covered(const Shape& shape, const Grid& grid, const Box& box,
                   const std::function<void(const Index3&)>& visit);

// How far along a link from a fluid cell the solid begins. Voxels have no surface to tell.
std::optional<double> wall_fraction(const Shape& shape, const Grid& grid, const Vector3& from,
                                    const Vector3& to);

// The same, with the surface's normal and a mesh's part.
std::optional<Wall> first_wall(const Shape& shape, const Grid& grid, const Vector3& from,
                               const Vector3& to);

// Whether the solid holds the point. An image knows only the cells that this rank stores.
bool holds(const Shape& shape, const Grid& grid, const Vector3& point);

// Whether the point lies on the surface, or in a solid that has a formula.
bool touches(const Shape& shape, const Grid& grid, const Vector3& point);

}  // namespace kernos::geometry
