// An HDF5 file that a run fills piece by piece, perhaps across restarts. It takes its name when
// whole.
#pragma once

#include "kernos/formats/hdf5.hpp"

namespace kernos::io {

class GrowingFile : public Hdf5File {
 public:
  // May take up the file of an earlier run.
  GrowingFile(const Path& path, bool goes_on);
  // Stays in memory, and open.
  GrowingFile();

  static bool exists(const Path& path);

  // Puts what has been written on disk.
  void sync() const;
  void finish();

 private:
  Path path_;  // empty in memory
};

}  // namespace kernos::io
