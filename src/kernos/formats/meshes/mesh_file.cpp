#include "kernos/formats/meshes/mesh_file.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/Importer.hpp>
#include <cmath>
#include <span>
#include <sstream>

#include "kernos/core/errors.hpp"
#include "kernos/formats/meshes/part_list.hpp"
#include "kernos/formats/meshes/stl.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

std::string mesh_ending(const Path& path) {
  const Path name = lower_case(path.filename().string());
  return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

// Points and lines have no surface.
void add_faces(const aiScene& scene, const aiNode& node, PartList& parts) {
  const std::string name = node.mName.C_Str();
  parts.begin(&node == scene.mRootNode || name == "defaultobject" ? "" : name);
  for (const unsigned number : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[number];
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      Triangle triangle{};
      for (int k = 0; k < 9; ++k)
        triangle[k / 3][k % 3] = static_cast<double>(mesh.mVertices[face.mIndices[k / 3]][k % 3]);
      parts.add(triangle);
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    add_faces(scene, *child, parts);
}

// Assimp reads two kinds in part and says nothing: triangle strips, and a text that is cut short.
void refuse_misread_ply(const std::string& bytes, const Path& path) {
  std::istringstream text(bytes);
  bool is_text = false;
  std::int64_t missing = 0;
  for (std::string line; std::getline(text, line) && !line.starts_with("end_header");) {
    is_text = is_text || line.starts_with("format ascii");
    if (line.starts_with("element tristrips"))
      throw InputError(path.string() + ": holds triangle strips; export it with faces");
    std::vector<std::string_view> words;
    split_words(trim(line), words);
    if (words.size() == 3 && words[0] == "element")
      missing += std::llround(std::min(parse_number(words[2]).value_or(0), 1e15));
  }
  if (!is_text) return;
  for (std::string line; std::getline(text, line);) missing -= trim(line).empty() ? 0 : 1;
  if (missing <= 0) return;
  throw InputError(
      fmt::format("{}: is not a whole .ply file, for it lacks {} lines; export it again",
                  path.string(), missing));
}

Facets import_facets(const std::string& bytes, const std::string& ending, const Path& path) {
  Assimp::Importer importer;
  const aiScene* const scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_ValidateDataStructure | aiProcess_Triangulate,
      ending.substr(1).c_str());
  if (scene == nullptr) {
    throw InputError(fmt::format("{}: is not a whole {} file with faces ({}); export it again",
                                 path.string(), ending, trim(importer.GetErrorString())));
  }
  PartList parts;
  add_faces(*scene, *scene->mRootNode, parts);
  return parts.take();
}

Facets facets_in_array(const Input& input, const Shape& shape) {
  const bool fits = shape.size() == 3 && shape[0] > 0 && shape[1] == 3 && shape[2] == 3;
  const std::vector<double> values = finite_values(input, fits, "(triangles, 3, 3)");
  std::vector<Triangle> triangles(shape[0]);
  for (std::size_t k = 0; k < values.size(); ++k) triangles[k / 9][k / 3 % 3][k % 3] = values[k];
  return {std::move(triangles)};
}

}  // namespace

bool is_read_in_single(const Input& input) {
  return mesh_ending(input.path) == ".obj" || mesh_ending(input.path) == ".ply";
}

Facets read_facets(const Input& input) {
  if (input.array) return facets_in_array(input, input.array->shape());
  const Path& path = input.path;
  const std::string ending = mesh_ending(path);
  std::string bytes = read_unpacked(path);
  if (ending == ".obj") bytes = as_text(std::move(bytes), path) + '\n';
  if (ending == ".ply") refuse_misread_ply(bytes, path);
  Facets facets = is_read_in_single(input) ? import_facets(bytes, ending, path)
                                           : parse_stl(std::move(bytes), path);
  if (facets.triangles.empty()) {
    throw InputError(path.string() +
                     ": holds no triangles; it should be an STL, OBJ or PLY file with faces");
  }
  for (std::size_t k = 0; k < 9 * facets.triangles.size(); ++k) {
    if (std::isfinite(facets.triangles[k / 9][k / 3 % 3][k % 3])) continue;
    throw InputError(
        fmt::format("{}: triangle {} has a corner that is not finite", path.string(), k / 9 + 1));
  }
  return facets;
}

}  // namespace kernos::io
