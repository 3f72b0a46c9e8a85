#include "kernos/output/output_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "kernos/core/errors.hpp"

namespace kernos::io {

namespace fs = std::filesystem;

Path OutputFolder::numbered(std::string_view stem, std::int64_t step) const {
  return path_ / fmt::format("{}_{:08}.h5", stem, step);
}

std::map<std::int64_t, Path> OutputFolder::numbered_files(const std::string& stem,
                                                          std::string_view ending) const {
  std::map<std::int64_t, Path> files;
  std::error_code missing_is_empty;
  for (const auto& entry : fs::directory_iterator(path_, missing_is_empty)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(stem + "_")) continue;
    const std::int64_t step = std::strtoll(&name[stem.size() + 1], nullptr, 10);
    if (name == numbered(stem, step).stem().string().append(ending)) files[step] = entry.path();
  }
  return files;
}

std::vector<Path> OutputFolder::written_at_the_end() const {
  std::vector<Path> files{summary(),       lines(),       slice_picture(),
                          force_picture(), point_index(), breakthrough_picture(),
                          fluids_picture()};
  for (const char* name : {"histogram", "correlation", "structure_factor", "clusters"})
    files.insert(files.end(), {table(name), picture(name)});
  return files;
}

std::vector<Path> OutputFolder::results() const {
  std::vector<Path> named = written_at_the_end();
  named.insert(named.end(), {history(), index(), surface_index(), pairs()});
  std::vector<Path> files;
  std::error_code missing_is_empty;
  for (const Path& file : named) {
    for (const Path& name : {file, partial_name(file)}) {
      if (fs::exists(name, missing_is_empty)) files.push_back(name);
    }
  }
  for (const char* stem : {"fields", "surfaces", "checkpoint"}) {
    for (const char* ending : {".h5", ".h5.partial"}) {
      for (const auto& [step, file] : numbered_files(stem, ending)) files.push_back(file);
    }
  }
  return files;
}

void OutputFolder::create() const {
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error && access(path_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(fmt::format("cannot write to the folder {}: {}; choose another with --out",
                                 path_.string(), error.message()));
  }
}

void OutputFolder::set_results_aside() const {
  const Path moving = partial_name(replaced().path());
  if (replaced().has_results()) {
    for (const Path& file : results()) fs::remove(file);
  } else if (has_results() || fs::exists(moving)) {
    fs::create_directory(moving);
    for (const Path& file : results()) fs::rename(file, moving / file.filename());
    fs::rename(moving, replaced().path());
  }
}

void OutputFolder::remove() const {
  for (const Path& file : results()) fs::remove(file);
  std::error_code stays_if_not_empty;
  if (fs::is_directory(path_)) fs::remove(path_, stays_if_not_empty);
}

void OutputFolder::remove_partial_files() const {
  for (const char* stem : {"fields", "surfaces", "checkpoint"}) {
    for (const auto& [step, file] : numbered_files(stem, ".h5.partial")) fs::remove(file);
  }
}

}  // namespace kernos::io
