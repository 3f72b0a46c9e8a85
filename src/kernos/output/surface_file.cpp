#include "kernos/output/surface_file.hpp"

#include <fmt/ranges.h>

#include "kernos/formats/hdf5.hpp"
#include "kernos/output/snapshots.hpp"

namespace kernos::io {

std::string write_surface(const Path& path, std::int64_t step, double time,
                          const Surface& surface) {
  const std::int64_t corners = std::ssize(surface.corners) / 3;
  const std::int64_t quads = std::ssize(surface.bodies);
  Hdf5File file(partial_name(path), Hdf5File::Mode::create);
  file.set_attribute("format_version", results_format_version);
  file.set_attribute("step", step);
  file.set_attribute("time", std::array{time});
  file.write("points", {corners, 3}, surface.corners);
  file.write("quads", {quads, 4}, surface.quads);
  file.write("body", {quads}, surface.bodies);
  file.write("part", {quads}, surface.parts);
  for (const auto& [name, components, values] : surface.fields)
    file.write(name, components > 1 ? Shape{corners, components} : Shape{corners}, values);
  file.close();
  publish(path);
  return describe_surface_file(path);
}

std::string describe_surface_file(const Path& path) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  const auto item = [&](const std::string& name) {
    const Dataset dataset = file.open(name);
    return fmt::format(
        R"(<DataItem Format="HDF" NumberType="{}" Precision="{}" Dimensions="{}">{}:/{}</DataItem>)",
        dataset.holds_integers() ? "Int" : "Float", dataset.element_bytes(),
        fmt::join(dataset.shape(), " "), path.filename().string(), name);
  };
  std::string text = fmt::format(
      R"(      <Grid Name="surfaces" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="Quadrilateral" NumberOfElements="{}">{}</Topology>
        <Geometry GeometryType="XYZ">{}</Geometry>
)",
      file.numbers_attribute("time").at(0), file.open("quads").shape().at(0), item("quads"),
      item("points"));
  for (const std::string& name : file.names()) {
    if (name == "points" || name == "quads") continue;
    text += fmt::format(
        "        <Attribute Name=\"{}\" AttributeType=\"{}\" Center=\"{}\">{}</Attribute>\n", name,
        file.open(name).shape().size() > 1 ? "Vector" : "Scalar",
        file.open(name).holds_integers() ? "Cell" : "Node", item(name));
  }
  return text + "      </Grid>\n";
}

}  // namespace kernos::io
