// The names of a run's files. Nothing else in the folder is ever touched.
#pragma once

#include <map>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::run {

class OutputFolder {
 public:
  explicit OutputFolder(io::Path path) : path_(std::move(path)) {}

  const io::Path& path() const { return path_; }
  io::Path summary() const { return path_ / "summary.json"; }
  io::Path history() const { return path_ / "history.csv"; }
  io::Path index() const { return path_ / "fields.xmf2"; }
  io::Path pairs() const { return path_ / "pairs.h5"; }
  io::Path point_index() const { return path_ / "points.xmf2"; }
  io::Path histogram_table() const { return path_ / "histogram.csv"; }
  io::Path histogram_picture() const { return path_ / "histogram.png"; }
  io::Path lines() const { return path_ / "lines.csv"; }
  io::Path slice_picture() const { return path_ / "slice.png"; }
  io::Path force_picture() const { return path_ / "forces.png"; }
  io::Path breakthrough_picture() const { return path_ / "breakthrough.png"; }
  io::Path stop_file() const { return path_ / "STOP"; }
  io::Path lock() const { return path_ / ".lock"; }
  io::Path snapshot(std::int64_t step) const { return numbered("fields", step); }
  io::Path checkpoint(std::int64_t step) const { return numbered("checkpoint", step); }

  // By step.
  std::map<std::int64_t, io::Path> checkpoints() const { return numbered_files("checkpoint"); }
  std::map<std::int64_t, io::Path> snapshots() const { return numbered_files("fields"); }

  bool has_results() const { return !results().empty(); }

  // Throws an InputError if the folder cannot be made or written to.
  void create() const;

  void remove_results() const;

  // Removes what a run that goes on from `step` will write again.
  void rewind_to(std::int64_t step) const;

 private:
  io::Path numbered(std::string_view stem, std::int64_t step) const;
  std::map<std::int64_t, io::Path> numbered_files(const std::string& stem,
                                                  std::string_view ending = ".h5") const;
  std::vector<io::Path> written_at_the_end() const;
  std::vector<io::Path> results() const;

  io::Path path_;
};

}  // namespace kernos::run
