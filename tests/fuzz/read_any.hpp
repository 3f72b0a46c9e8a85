#pragma once

#include "kernos/deck/expression.hpp"
#include "kernos/formats/images/image.hpp"
#include "kernos/formats/meshes/mesh_file.hpp"
#include "kernos/formats/points/reader.hpp"
#include "kernos/formats/tables/table.hpp"
#include "kernos/pairs/lattice.hpp"

namespace kernos::test {

// Into a small domain, so that a size that a header merely claims costs nothing.
inline void read_image(const io::Path& path) {
  const io::Image image = io::open_image(path, {});
  const Box voxels{{}, image.header.size};
  if (voxels.size() < 1'000'000)
    io::read_mask(image, {.cells = {9, 8, 7}}, {voxels, voxels},
                  [](double value) { return value > 0; });
}

// By the file's ending. Returns the coordinates that it holds, if any.
inline std::vector<double> read_any(const io::Path& path) {
  const io::Path ending = path.extension();
  std::vector<double> coordinates;
  if (ending == ".csv") return io::read_table(path, {}).points.coordinates;
  if (ending == ".formula") {
    deck::compile_expression(io::read_text(path))({}, 0);
  } else if (ending == ".stl") {
    for (const Triangle& triangle : io::read_facets(path).triangles) {
      for (const Vector3& corner : triangle)
        coordinates.insert(coordinates.end(), corner.begin(), corner.end());
    }
  } else if (ending == ".tif" || ending == ".png" || ending == ".nrrd" || ending == ".mha") {
    read_image(path);
  } else {
    for (const auto reader = io::open_frames(path);
         const std::optional<Frame> frame = reader->next();) {
      if (frame->cell) pairs::lattice_of(*frame->cell);
      std::ranges::copy(frame->points.coordinates, std::back_inserter(coordinates));
    }
    if (ending == ".npy") read_image(path);
  }
  return coordinates;
}

}  // namespace kernos::test
