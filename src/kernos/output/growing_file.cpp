#include "kernos/output/growing_file.hpp"

#include "kernos/output/snapshots.hpp"

namespace kernos::io {
namespace {

Path reopened(const Path& path) {
  if (std::filesystem::exists(path)) std::filesystem::rename(path, partial_name(path));
  return partial_name(path);
}

}  // namespace

GrowingFile::GrowingFile(const Path& path, bool goes_on)
    : Hdf5File(goes_on ? reopened(path) : partial_name(path),
               goes_on ? Mode::update : Mode::create),
      path_(path) {
  if (!goes_on) set_attribute("format_version", results_format_version);
}

GrowingFile::GrowingFile() : Hdf5File("the results in memory", Mode::create_in_memory) {}

bool GrowingFile::exists(const Path& path) {
  return std::filesystem::exists(path) || std::filesystem::exists(partial_name(path));
}

void GrowingFile::sync() const {
  flush();
  sync_file(partial_name(path_));
}

void GrowingFile::finish() {
  if (path_.empty()) return;
  close();
  publish(path_);
}

}  // namespace kernos::io
