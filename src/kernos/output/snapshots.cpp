#include "kernos/output/snapshots.hpp"

#include <fmt/format.h>

#include "kernos/output/field_dataset.hpp"
#include "kernos/output/xdmf.hpp"

namespace kernos::io {
namespace {

template <class Value>
std::string reversed(const std::array<Value, 3>& values) {
  return fmt::format("{} {} {}", values[2], values[1], values[0]);
}

std::string attribute_of(const FieldAccess& field, const Grid& grid, const std::string& file) {
  const bool is_vector = field.components == 3;
  return fmt::format(
      R"(        <Attribute Name="{0}" AttributeType="{1}" Center="Node">
          <DataItem Format="HDF" NumberType="{2}" Precision="{3}" Dimensions="{4}{5}">{6}:/{0}</DataItem>
        </Attribute>
)",
      field.name, is_vector ? "Vector" : "Scalar",
      field.element == Element::uint8 ? "UChar" : "Float", bytes_of(field.element),
      reversed(grid.cells), is_vector ? " 3" : "", file);
}

}  // namespace

void write_snapshot(const Path& folder, const Snapshot& snapshot, const Grid& grid,
                    const std::vector<FieldAccess>& fields) {
  const auto begin = [&](const Hdf5File& file) {
    file.set_attribute("format_version", results_format_version);
    file.set_attribute("step", snapshot.step);
    file.set_attribute("time", std::array{snapshot.time});
    file.set_attribute("origin", grid.origin);
    file.set_attribute("spacing", grid.spacing);
  };
  write_fields(folder / snapshot.file, begin, fields, grid, Checksums::without);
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
        snapshot.time, reversed(grid.cells), reversed(grid.centre(Index3{})),
        reversed(grid.spacing));
    for (const FieldAccess& field : fields) {
      if (std::ranges::count(snapshot.datasets, field.name) > 0)
        text += attribute_of(field, grid, snapshot.file);
    }
    text += "      </Grid>\n";
  }
  write_time_series(path, "fields", text);
}

}  // namespace kernos::io
