// Reads a text file of any size line by line, and words what is wrong with a line.
#pragma once

#include <vector>

#include "kernos/formats/points/molecules/packed_text.hpp"
#include "kernos/formats/points/reader.hpp"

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

  // Notes a doubt if that number of the line ends the file, with no line end after it.
  void doubt_if_last(std::string_view number);
  // Only a file's first is kept, as each frame might have it.
  void doubt(std::string_view problem);
  const std::vector<std::string>& doubts() const { return doubts_; }

  // Makes the next line this one again.
  void put_back() { is_put_back_ = true; }

 private:
  bool refill();
  std::string announced() const;

  Path path_;
  TextStream file_;
  double most_bytes_;
  std::string buffer_;
  std::string_view rest_;
  std::string_view line_;
  std::vector<std::string_view> words_;
  std::vector<std::string> doubts_;
  char line_end_ = '\n';
  bool has_line_end_ = true;
  bool is_put_back_ = false;
  std::int64_t number_ = 0;
  std::int64_t atoms_ = 0;
  std::int64_t announced_on_ = 0;
};

class TextFrameReader : public FrameReader {
 public:
  explicit TextFrameReader(const Path& path) : lines_(path) {}

  std::vector<std::string> doubts() const final { return lines_.doubts(); }

  std::optional<Frame> next() final { return read(true); }
  bool skip() final { return read(false).has_value(); }

 protected:
  // Without decoding, it only finds the frame's end.
  virtual std::optional<Frame> read(bool decodes) = 0;

  Lines lines_;
};

}  // namespace kernos::io
