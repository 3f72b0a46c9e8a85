// Reads a text file of any size line by line, and words what is wrong with a line.
#pragma once

#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

class Lines {
 public:
  static constexpr std::size_t longest_line = 1 << 20;

  explicit Lines(const Path& path);

  // False at the end. Lines may end in LF, CRLF or CR.
  bool next();

  // The same, past lines that are blank.
  bool next_filled();

  // These two last until the next line.
  std::string_view text() const { return line_; }
  const std::vector<std::string_view>& words();

  // Trimmed, and cut short where the line is.
  std::string_view columns(std::size_t first, std::size_t count) const;

  double finite_number(std::string_view word, std::string_view what = "coordinate") const;

  // An atom count that the file is long enough for. It is remembered for next_atom.
  std::int64_t announce(std::string_view word, std::string_view advice);

  // Moves on to the line of that atom, from 0.
  void next_atom(std::int64_t atom);
  [[noreturn]] void refuse_atom(std::int64_t atom, std::string_view expected) const;

  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  bool refill();
  std::string announced() const;

  Path path_;
  std::ifstream file_;
  std::string buffer_;
  std::string_view rest_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  char line_end_ = '\n';
  std::int64_t number_ = 0;
  std::int64_t atoms_ = 0;
  std::int64_t announced_on_ = 0;
};

}  // namespace kernos::io
