#pragma once

#include <optional>

#include "kernos/core/points.hpp"
#include "kernos/io/files.hpp"

namespace kernos::io {

struct Frame {
  Points points;
  bool has_cell = false;  // an extended XYZ Lattice
};

// Reads the frames of an XYZ or extended XYZ file one at a time.
class XyzReader {
 public:
  explicit XyzReader(const Path& path) : path_(path), file_(open_input(path)) {}

  std::optional<Frame> next();

 private:
  bool read_line();
  std::size_t position_column() const;
  [[noreturn]] void refuse(std::string_view problem) const;

  Path path_;
  std::ifstream file_;
  std::string line_;
  std::int64_t line_number_ = 0;
};

}  // namespace kernos::io
