// The condensed matrices of all frames, one after the other. The file takes its name when whole.
#pragma once

#include "kernos/io/hdf5.hpp"

namespace kernos::io {

class MatrixFile {
 public:
  // `frame_start` has each frame's first entry, and the total at its end.
  MatrixFile(const Path& path, Element element, const std::vector<std::int64_t>& frame_start);

  // Takes up the file of an earlier run.
  explicit MatrixFile(const Path& path);

  static bool exists(const Path& path);

  void write(std::int64_t first, std::int64_t count, const void* distances) const;

  // Puts what has been written on disk.
  void flush() const;
  void finish();

 private:
  Path path_;
  Hdf5File file_;
  Dataset distances_;
};

}  // namespace kernos::io
