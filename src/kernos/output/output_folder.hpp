// The names of a run's files. Nothing else in the folder is ever touched.
#pragma once

#include <map>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

class OutputFolder {
 public:
  explicit OutputFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path summary() const { return path_ / "summary.json"; }
  Path history() const { return path_ / "history.csv"; }
  Path index() const { return path_ / "fields.xmf2"; }
  Path surface_index() const { return path_ / "surfaces.xmf2"; }
  Path pairs() const { return path_ / "pairs.h5"; }
  Path point_index() const { return path_ / "points.xmf2"; }
  Path table(const std::string& name) const { return path_ / (name + ".csv"); }
  Path picture(const std::string& name) const { return path_ / (name + ".png"); }
  Path lines() const { return path_ / "lines.csv"; }
  Path slice_picture() const { return path_ / "slice.png"; }
  Path force_picture() const { return path_ / "forces.png"; }
  Path fluids_picture() const { return path_ / "fluids.png"; }
  Path breakthrough_picture() const { return path_ / "breakthrough.png"; }
  Path stop_file() const { return path_ / "STOP"; }
  Path lock() const { return path_ / ".lock"; }
  Path snapshot(std::int64_t step) const { return numbered("fields", step); }
  Path surface(std::int64_t step) const { return numbered("surfaces", step); }
  Path checkpoint(std::int64_t step) const { return numbered("checkpoint", step); }

  // By step.
  std::map<std::int64_t, Path> checkpoints() const { return numbered_files("checkpoint"); }
  std::map<std::int64_t, Path> snapshots() const { return numbered_files("fields"); }
  std::map<std::int64_t, Path> surfaces() const { return numbered_files("surfaces"); }

  bool has_results() const { return !results().empty(); }

  // Whether a run has begun here, and left neither a summary nor a checkpoint.
  bool was_cut_short() const {
    return std::filesystem::exists(lock()) && !std::filesystem::exists(summary()) &&
           checkpoints().empty();
  }

  // Throws an InputError if the folder cannot be made or written to.
  void create() const;

  std::vector<Path> results() const;
  std::vector<Path> written_at_the_end() const;

  // Where the results of an earlier run wait until the one that replaces them has finished.
  OutputFolder replaced() const { return OutputFolder(path_ / "replaced_results"); }

  // Moves them there. If some wait already, these are of a run that failed to replace them, and go.
  void set_results_aside() const;

  // The folder too, if that empties it.
  void remove() const;

  // The halves of snapshots and checkpoints that a crash has left.
  void remove_partial_files() const;

 private:
  Path numbered(std::string_view stem, std::int64_t step) const;
  std::map<std::int64_t, Path> numbered_files(const std::string& stem,
                                              std::string_view ending = ".h5") const;

  Path path_;
};

}  // namespace kernos::io
