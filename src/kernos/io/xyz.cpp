#include "kernos/io/xyz.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/io/numbers.hpp"

namespace kernos::io {

bool XyzReader::read_line() {
  if (!std::getline(file_, line_)) return false;
  if (++line_number_ == 1) {
    if (line_.starts_with("\xef\xbb\xbf")) line_.erase(0, 3);
    if (line_.find('\0') != std::string::npos || trim(line_).find('\r') != std::string::npos) {
      refuse("this is not plain text with LF or CRLF line ends; save it as UTF-8");
    }
  }
  return true;
}

void XyzReader::refuse(std::string_view problem) const {
  throw InputError(fmt::format("{}:{}: {}", path_.string(), line_number_, problem));
}

// The comment of extended XYZ lists its columns as Properties=name:type:count:...
std::size_t XyzReader::position_column() const {
  constexpr std::string_view key = "properties=";
  std::string comment = lower_case(line_);
  const std::size_t start = comment.find(key);
  if (start == std::string::npos) return 1;
  std::ranges::replace_if(
      comment, [](char letter) { return letter == ':' || letter == '"'; }, ' ');
  std::vector<std::string_view> words;
  split_words(std::string_view(comment).substr(start + key.size()), words);
  double column = 0;
  for (std::size_t k = 0; k + 2 < words.size() && column >= 0 && column < 1e6; k += 3) {
    if (words[k] == "pos") return static_cast<std::size_t>(column);
    column += parse_number(words[k + 2]).value_or(0);
  }
  refuse("Properties has no 'pos'");
}

std::optional<Frame> XyzReader::next() {
  std::vector<std::string_view> words;
  while (words.empty()) {
    if (!read_line()) return std::nullopt;
    split_words(line_, words);
  }
  const double count = parse_number(words[0]).value_or(-1);
  if (!(count >= 0 && count < 0x1p62) || count != std::floor(count) || words.size() > 2) {
    refuse(fmt::format("expected a frame's atom count, not '{:.60}'; {}", trim(line_),
                       line_number_ == 1 ? "name a bare table of points .txt or .csv"
                                         : "check the count of the frame before"));
  }
  const auto atoms = static_cast<std::int64_t>(count);
  const std::string promise =
      fmt::format("the {} atoms that line {} announces", atoms, line_number_);

  Frame frame;
  if (!read_line() && atoms > 0) refuse("the file ends before " + promise);
  frame.has_cell = lower_case(line_).find("lattice=") != std::string::npos;
  const std::size_t column = position_column();
  for (std::int64_t atom = 0; atom < atoms; ++atom) {
    if (!read_line()) refuse(fmt::format("the file ends after {} of {}", atom, promise));
    split_words(line_, words);
    if (words.size() < column + 3) {
      refuse(fmt::format("expected an element and x y z as atom {} of {}, not '{:.60}'", atom + 1,
                         promise, trim(line_)));
    }
    for (std::size_t k = column; k < column + 3; ++k) {
      const auto value = parse_number(words[k]);
      if (!value || !std::isfinite(*value)) {
        refuse(fmt::format("the coordinate '{}' is not a finite number; mend or remove the atom",
                           words[k]));
      }
      frame.points.coordinates.push_back(*value);
    }
  }
  return frame;
}

}  // namespace kernos::io
