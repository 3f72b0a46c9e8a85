#include "kernos/output/snapshots.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernos/output/field_dataset.hpp"
#include "kernos/output/xdmf.hpp"

namespace kernos::io {
namespace {

template <class Value>
std::string reversed(const std::array<Value, 3>& values) {
  return fmt::format("{} {} {}", values[2], values[1], values[0]);
}

std::string attribute_of(const FieldAccess& field, const Snapshot& snapshot) {
  const bool is_scalar = field.components == 1;
  return fmt::format(
      R"(        <Attribute Name="{0}" AttributeType="{1}" Center="Node">
          <DataItem Format="HDF" NumberType="{2}" Precision="{3}" Dimensions="{4}{5}">{6}:/{0}</DataItem>
        </Attribute>
)",
      field.name, is_scalar ? "Scalar" : (field.components == 3 ? "Vector" : "Tensor6"),
      field.element == Element::uint8 ? "UChar" : "Float", bytes_of(field.element),
      reversed(snapshot.cells.extents()), is_scalar ? "" : fmt::format(" {}", field.components),
      snapshot.file);
}

}  // namespace

void write_snapshot(const Path& folder, const Snapshot& snapshot, const Grid& grid,
                    const std::vector<FieldAccess>& fields) {
  const auto begin = [&](const Hdf5File& file) {
    file.set_attribute("format_version", results_format_version);
    file.set_attribute("step", snapshot.step);
    file.set_attribute("time", std::array{snapshot.time});
    Vector3 origin = grid.origin;
    for (int axis = 0; axis < 3; ++axis)
      origin[axis] += static_cast<double>(snapshot.cells.low[axis]) * grid.spacing[axis];
    file.set_attribute("origin", origin);
    file.set_attribute("spacing", grid.spacing);
  };
  write_fields(folder / snapshot.file, begin, fields, grid, Checksums::without);
}

Snapshot read_contents(const Path& folder, Snapshot snapshot, const Grid& grid) {
  const Hdf5File file(folder / snapshot.file, Hdf5File::Mode::read);
  snapshot.datasets = file.names();
  const std::vector<double> origin = file.numbers_attribute("origin");
  const Shape shape = file.open(snapshot.datasets.at(0)).shape();
  for (int axis = 0; axis < 3; ++axis) {
    snapshot.cells.low[axis] =
        std::llround((origin.at(axis) - grid.origin[axis]) / grid.spacing[axis]);
    snapshot.cells.high[axis] = snapshot.cells.low[axis] + shape.at(2 - axis);
  }
  return snapshot;
}

// Cell centres as the nodes of a 3D mesh: the one layout that ParaView 5 and 6 both read rightly.
void write_index(const Path& path, const std::vector<Snapshot>& snapshots, const Grid& grid,
                 const std::vector<FieldAccess>& fields) {
  std::string text;
  for (const Snapshot& snapshot : snapshots) {
    text += fmt::format(
        R"(      <Grid Name="fields" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
)",
        snapshot.time, reversed(snapshot.cells.extents()),
        reversed(grid.centre(snapshot.cells.low)), reversed(grid.spacing));
    for (const FieldAccess& field : fields) {
      if (std::ranges::count(snapshot.datasets, field.name) > 0)
        text += attribute_of(field, snapshot);
    }
    text += "      </Grid>\n";
  }
  write_time_series(path, "fields", text);
}

}  // namespace kernos::io
