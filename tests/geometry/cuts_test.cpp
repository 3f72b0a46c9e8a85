#include <numbers>

#include "kernos/geometry/cuts/cutter.hpp"
#include "support.hpp"

namespace kernos::geometry {
namespace {

constexpr Grid cut_grid{3, {21, 18, 16}, {0.1, 0.125, 0.15}};

struct Totals {
  double volume = 0;
  double area = 0;  // within the cells
  Vector3 moment{};
  int most_pieces = 1;
};

// Of the first shape.
Totals totals_of(const std::vector<Shape>& shapes) {
  const Labels labels(cut_grid, shapes);
  Cutter cutter(cut_grid, shapes, &labels);
  std::map<Index3, int> kinds;
  cutter.cut(cut_grid.owned, [&](const Index3& cell, int kind) { kinds[cell] = kind; });
  Totals totals;
  visit_cells(cut_grid.owned, [&](const Index3& cell) {
    const CutCell& cut = cutter.kind(kinds.contains(cell) ? kinds[cell] : labels(cell));
    EXPECT_EQ(cut.pieces()[0].label, labels(cell));
    double whole = 0;
    for (const Piece& piece : cut.pieces()) {
      whole += piece.volume;
      const double volume = piece.label == 1 ? piece.volume * cut_grid.cell_volume() : 0;
      totals.volume += volume;
      totals.moment =
          plus(totals.moment, times(plus(cut_grid.centre(cell), piece.centroid), volume));
    }
    EXPECT_NEAR(whole, 1, 1e-12);
    for (const Patch& patch : cut.patches()) {
      if (cut.pieces()[patch.pieces[0]].label == 1 || cut.pieces()[patch.pieces[1]].label == 1)
        totals.area += patch.area * cut_grid.cell_volume();
    }
    totals.most_pieces = std::max(totals.most_pieces, static_cast<int>(cut.pieces().size()));
  });
  return totals;
}

// A slab of that thickness and a square of 1, tilted.
Shape tilted_slab(double thickness) {
  std::vector<Triangle> triangles;
  for (int face = 0; face < face_count; ++face) {
    const Polygon side = face_of_cell(face, {1, 1, thickness});
    for (const int k : {1, 2}) {
      const Triangle& triangle =
          triangles.emplace_back(Triangle{side.corners[0], side.corners[k], side.corners[k + 1]});
      if (dot(normal_of(triangle), triangle[0]) < 0)
        std::swap(triangles.back()[1], triangles.back()[2]);
    }
  }
  place(triangles, {.degrees = {20, 35, 50}, .shift = {1.03, 1.11, 1.2}});
  return {std::make_shared<const Mesh>(triangles, cut_grid)};
}

TEST(CutCells, ABoxIsExact) {
  const Totals box = totals_of({{Block{{0.23, 0.31, 0.4}, {1.27, 0.33, 1.9}}}});
  EXPECT_NEAR(box.volume, 1.04 * 0.02 * 1.5, 1e-13);
  EXPECT_NEAR(box.area, 2 * (1.04 * 0.02 + 1.04 * 1.5 + 0.02 * 1.5), 1e-12);
  EXPECT_NEAR(box.moment[0] / box.volume, 0.75, 1e-12);
  // The background is on both sides of it.
  EXPECT_EQ(box.most_pieces, 3);
}

TEST(CutCells, ABoxOnTheGridCutsNothingWhateverTheRounding) {
  EXPECT_EQ(totals_of({{Block{{0.3, 0.25, 0.45}, {0.7 + 1e-7, 1, 1.2}}}}).most_pieces, 1);
}

TEST(CutCells, RoundShapesHaveTheirVolumesAndAreas) {
  constexpr double pi = std::numbers::pi;
  const Totals ball = totals_of({{Sphere{{1.01, 1.13, 1.2}, 0.9}}});
  EXPECT_NEAR(ball.volume / (4 * pi / 3 * 0.729), 1, 1e-4);
  EXPECT_NEAR(ball.area / (4 * pi * 0.81), 1, 5e-3);
  for (const double radius : {0.5, 0.02}) {
    const Totals rod = totals_of({{Cylinder{{1, 1.1, 1.2}, normalised({1, 2, 3}), radius, 1.2}}});
    EXPECT_NEAR(rod.volume / (pi * radius * radius * 1.2), 1, 1e-3);
    EXPECT_NEAR(rod.area / (2 * pi * radius * (1.2 + radius)), 1, 0.03);
  }
  EXPECT_NEAR(totals_of({{Sphere{{1, 1, 1}, 0.03}}}).volume / (4 * pi / 3 * 2.7e-5), 1, 1e-9);
}

TEST(CutCells, AMeshKeepsItsEdgesAndItsThinParts) {
  for (const double thickness : {0.6, 0.03}) {
    const Totals slab = totals_of({tilted_slab(thickness)});
    EXPECT_NEAR(slab.volume / thickness, 1, 2e-3);
    EXPECT_NEAR(slab.area / (2 + 4 * thickness), 1, 1e-3);
    EXPECT_NEAR(slab.moment[1] / slab.volume, 1.11, 1e-4);
  }
}

TEST(CutCells, LaterShapesPaintOverEarlierOnes) {
  const Totals shell = totals_of({{Sphere{{1, 1.1, 1.2}, 0.801}},
                                  {Sphere{{1, 1.1, 1.2}, 0.8}},
                                  {Block{{0, 0, 0}, {3, 3, 1.2}}, true}});
  EXPECT_NEAR(shell.volume / (2 * std::numbers::pi * 0.8005 * 0.8005 * 0.001), 1, 0.01);
}

}  // namespace
}  // namespace kernos::geometry
