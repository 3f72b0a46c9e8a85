#include "kernos/formats/points/lines.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "kernos/core/errors.hpp"
#include "kernos/formats/cut_number.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {

Lines::Lines(const Path& path)
    : path_(path),
      file_(open_text(path)),
      most_bytes_(is_packed_text(path) ? 0x1p53
                                       : static_cast<double>(std::filesystem::file_size(path))),
      buffer_(2 * longest_line, ' ') {
  refill();
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  if (rest_.find('\n') == std::string_view::npos) line_end_ = '\r';
  if (rest_.substr(0, 200).find('\0') != std::string_view::npos)
    throw InputError(path.string() + ": is not plain text; save it as UTF-8");
}

bool Lines::refill() {
  if (!rest_.empty()) std::memmove(buffer_.data(), rest_.data(), rest_.size());
  const std::size_t count = file_(buffer_.data() + rest_.size(), longest_line);
  rest_ = {buffer_.data(), rest_.size() + count};
  return count > 0;
}

bool Lines::next() {
  if (std::exchange(is_put_back_, false)) return true;
  std::size_t end = rest_.find(line_end_);
  while (end == std::string_view::npos && rest_.size() <= longest_line && refill())
    end = rest_.find(line_end_);
  if (rest_.empty()) return false;
  ++number_;
  line_ = rest_.substr(0, end);
  has_line_end_ = end != std::string_view::npos;
  if (line_.size() > longest_line)
    refuse(fmt::format("the line is longer than the limit of {} bytes", longest_line));
  rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  if (line_.ends_with('\r')) line_.remove_suffix(1);
  return true;
}

bool Lines::next_filled() {
  while (next()) {
    if (!trim(line_).empty()) return true;
  }
  return false;
}

const std::vector<std::string_view>& Lines::words() {
  split_words(line_, words_);
  return words_;
}

std::string_view Lines::columns(std::size_t first, std::size_t count) const {
  return trim(line_.substr(std::min(first, line_.size()), count));
}

double Lines::finite_number(std::string_view word, std::string_view what) const {
  const std::optional<double> value = parse_number(word);
  if (!value || !std::isfinite(*value))
    refuse(fmt::format("the {} '{:.40}' is not a finite number; mend the line", what, word));
  return *value;
}

std::int64_t Lines::announce(std::string_view word, std::string_view advice) {
  const double count = parse_number(word).value_or(-1);
  if (!(count >= 0) || count != std::floor(count))
    refuse(fmt::format("expected a frame's atom count, not '{:.60}'; {}", trim(line_), advice));
  if (count > most_bytes_)
    refuse(
        fmt::format("announces {:.40} atoms, but the file has only {} bytes", word, most_bytes_));
  announced_on_ = number_;
  return atoms_ = static_cast<std::int64_t>(count);
}

std::string Lines::announced() const {
  return fmt::format("the {} atoms that line {} announces", atoms_, announced_on_);
}

void Lines::next_atom(std::int64_t atom) {
  if (!next()) refuse(fmt::format("the file ends after {} of {}", atom, announced()));
}

void Lines::refuse_atom(std::int64_t atom, std::string_view expected) const {
  refuse(fmt::format("expected {} as atom {} of {}, not '{:.60}'", expected, atom + 1, announced(),
                     trim(line_)));
}

void Lines::doubt_if_last(std::string_view number) {
  if (has_line_end_ || number.data() + number.size() != line_.data() + line_.size()) return;
  doubts_.push_back(cut_number_doubt(fmt::format("{}:{}", path_.string(), number_), number));
}

void Lines::doubt(std::string_view problem) {
  if (doubts_.empty())
    doubts_.push_back(fmt::format("{}:{}: {}", path_.string(), number_, problem));
}

void Lines::refuse(std::string_view problem) const {
  throw InputError(fmt::format("{}:{}: {}", path_.string(), number_, problem));
}

}  // namespace kernos::io
