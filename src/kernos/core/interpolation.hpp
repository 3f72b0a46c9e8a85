// The value of a cell-centred field at any point of the domain, up to its faces and bodies.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernos/core/grid.hpp"

namespace kernos {

// The value on a face is `from_cell` times the value in the cell beside it, plus `offset`.
struct FaceValue {
  double from_cell = 0;
  double offset = 0;
};

// What is known where the cells end. Where nothing is, the field is continued linearly.
struct EdgeValues {
  std::array<std::optional<FaceValue>, face_count> faces;
  std::optional<double> on_bodies;
};

// Where a point lies along one axis: `fraction` of the way from the centre of cell `first` to the
// next.
struct Span {
  std::int64_t first = 0;
  double fraction = 0;
};

// A smooth field may be continued past its last cell, which takes four cells along each axis. One
// with kinks on the cells' faces is not, and takes two.
enum class Profile { smooth, kinked };

// From the cells around a point, along each axis in turn.
class Interpolation {
 public:
  // Four cells along an axis, with the point between the middle two. A missing one is empty.
  template <class Sample>
  using Line = std::array<std::optional<Sample>, 4>;

  Interpolation(const Grid& grid, const Vector3& point, Profile profile = Profile::smooth);

  const std::vector<Index3>& cells() const { return cells_; }

  // Leaves out the outer cells, which count only beside an edge, unless the point is beside one.
  // `is_fluid` follows cells().
  void narrow(const std::vector<bool>& is_fluid);

  // Whether no face cuts off any of the cells around the point.
  bool is_whole() const { return std::ssize(cells_) == block_.size(); }

  const Vector3& point() const { return point_; }

  // The point moved onto a face, where a boundary condition is to be evaluated.
  Vector3 point_on(int face) const;

  // Turns each line into one sample with along(axis, span, line). `samples` follows cells().
  template <class Sample, class Along>
  std::optional<Sample> reduce(std::span<const std::optional<Sample>> samples,
                               const Along& along) const {
    std::array<std::optional<Sample>, 64> block;
    std::size_t size = 0;
    auto sample = samples.begin();
    visit_cells(block_, [&](const Index3& cell) {
      block[size++] =
          is_whole() || grid_.domain().contains(grid_.wrapped(cell)) ? *sample++ : std::nullopt;
    });
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      const auto width = static_cast<std::size_t>(block_.extent(axis));
      for (std::size_t k = 0; k < size / width; ++k) {
        Line<Sample> line{};
        std::copy_n(&block[width * k], width, &line[2 - width / 2]);
        block[k] = along(axis, spans_[axis], line);
      }
      size /= width;
    }
    return block[0];
  }

  // Linear. `values` is empty in solid cells, and the result inside a body.
  std::optional<double> operator()(std::span<const std::optional<double>> values,
                                   const EdgeValues& edges) const;

 private:
  Grid grid_;
  Vector3 point_;
  Box block_{{}, {1, 1, 1}};
  std::array<Span, 3> spans_{};
  std::vector<Index3> cells_;
};

// Several points, with all their cells in one list so that one transfer fetches them.
struct ProbeSet {
  std::vector<Interpolation> points;
  std::vector<Index3> cells;

  ProbeSet(const Grid& grid, const std::vector<Vector3>& positions,
           Profile profile = Profile::smooth);
};

}  // namespace kernos
