#include "kernos/io/matrix_file.hpp"

#include "kernos/io/snapshots.hpp"

namespace kernos::io {
namespace {

Path reopened(const Path& path) {
  if (std::filesystem::exists(path)) std::filesystem::rename(path, partial_name(path));
  return partial_name(path);
}

}  // namespace

MatrixFile::MatrixFile(const Path& path, Element element,
                       const std::vector<std::int64_t>& frame_start)
    : path_(path),
      file_(partial_name(path), Hdf5File::Mode::create),
      distances_(file_.create("distances", element, {frame_start.back()})) {
  file_.set_attribute("format_version", results_format_version);
  const Shape shape{std::ssize(frame_start)};
  file_.create("frame_start", Element::int64, shape).write({0}, shape, frame_start.data());
}

MatrixFile::MatrixFile(const Path& path)
    : path_(path),
      file_(reopened(path), Hdf5File::Mode::update),
      distances_(file_.open("distances")) {}

bool MatrixFile::exists(const Path& path) {
  return std::filesystem::exists(path) || std::filesystem::exists(partial_name(path));
}

void MatrixFile::write(std::int64_t first, std::int64_t count, const void* distances) const {
  if (count > 0) distances_.write({first}, {count}, distances);
}

void MatrixFile::flush() const {
  file_.flush();
  sync_file(partial_name(path_));
}

void MatrixFile::finish() {
  distances_.close();
  file_.close();
  publish(path_);
}

}  // namespace kernos::io
