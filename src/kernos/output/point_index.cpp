#include "kernos/output/point_index.hpp"

#include <fmt/format.h>

#include "kernos/output/xdmf.hpp"

namespace kernos::io {

void write_point_index(const Path& path, const std::string& file,
                       const std::vector<PointValues>& values,
                       std::span<const std::int64_t> starts) {
  std::string text;
  for (std::size_t frame = 0; frame + 1 < starts.size(); ++frame) {
    if (starts[frame + 1] == starts[frame]) continue;
    const auto add = [&](std::string_view pattern, const PointValues& value = {}) {
      text += fmt::format(
          fmt::runtime(pattern), fmt::arg("frame", frame), fmt::arg("first", starts[frame]),
          fmt::arg("count", starts[frame + 1] - starts[frame]), fmt::arg("all", starts.back()),
          fmt::arg("file", file), fmt::arg("dataset", value.dataset),
          fmt::arg("name", value.dataset.substr(value.dataset.rfind('/') + 1)),
          fmt::arg("type", value.holds_integers ? "Int" : "Float"));
    };
    add(R"(      <Grid Name="points" GridType="Uniform">
        <Time Value="{frame}"/>
        <Topology TopologyType="Polyvertex" NumberOfElements="{count}" NodesPerElement="1"/>
        <Geometry GeometryType="XYZ">
          <DataItem ItemType="HyperSlab" Dimensions="{count} 3" NumberType="Float" Precision="8">
            <DataItem Format="XML" NumberType="Int" Precision="8" Dimensions="3 2">{first} 0 1 1 {count} 3</DataItem>
            <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{all} 3">{file}:/points</DataItem>
          </DataItem>
        </Geometry>
)");
    for (const PointValues& value : values) {
      add(R"(        <Attribute Name="{name}" AttributeType="Scalar" Center="Node">
          <DataItem ItemType="HyperSlab" Dimensions="{count}" NumberType="{type}" Precision="8">
            <DataItem Format="XML" NumberType="Int" Precision="8" Dimensions="3 1">{first} 1 {count}</DataItem>
            <DataItem Format="HDF" NumberType="{type}" Precision="8" Dimensions="{all}">{file}:/{dataset}</DataItem>
          </DataItem>
        </Attribute>
)",
          value);
    }
    text += "      </Grid>\n";
  }
  write_time_series(path, "points", text);
}

}  // namespace kernos::io
