// An HDF5 file that a run fills piece by piece, perhaps across restarts. It takes its name when
// whole.
#pragma once

#include <map>
#include <optional>

#include "kernos/formats/hdf5.hpp"

namespace kernos::io {

// For each dataset, the run of values that has been written: its first, its end and its checksum.
using Ledger = std::map<std::string, std::array<std::uint64_t, 3>>;

class GrowingFile : public Hdf5File {
 public:
  // With a ledger, it takes up the file of an earlier run.
  GrowingFile(const Path& path, const std::optional<Ledger>& so_far);
  // Stays in memory, and open.
  GrowingFile();

  static bool exists(const Path& path);

  // Throws unless the file that would be taken up still holds what the ledger says.
  static void verify(const Path& path, const Ledger& ledger);

  // Writes `count` whole rows, from `first` on. A dataset is filled in order, and all its axes but
  // the last count as rows, if it has more than one. One that can grow then ends with these.
  void add_rows(const std::string& name, std::int64_t first, std::int64_t count,
                const void* values);

  void add_list(const std::string& name, const std::vector<std::int64_t>& values);

  const Ledger& ledger() const { return ledger_; }

  // Puts what has been written on disk.
  void sync() const;
  void finish();

 private:
  Path path_;  // empty in memory
  Ledger ledger_;
};

}  // namespace kernos::io
