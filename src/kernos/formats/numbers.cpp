#include "kernos/formats/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace kernos::io {
namespace {

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  // from_chars does not say whether it overflowed or underflowed.
  if (error == std::errc::result_out_of_range)
    return std::strtod(std::string(text).c_str(), nullptr);
  return value;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const auto value = parse_plain(text)) return value;
  } else if (text.find('.') != std::string_view::npos) {
    return std::nullopt;
  }
  // Decimal commas come by the million, so they are spared the string below.
  if (std::array<char, 32> plain{}; decimal_mark != '.' && text.size() <= plain.size()) {
    std::ranges::replace_copy(text, plain.begin(), decimal_mark, '.');
    if (const auto value = parse_plain({plain.data(), text.size()})) return value;
  }
  constexpr std::string_view typeset_minus = "\xe2\x88\x92";
  std::string plain(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  if (plain.starts_with(typeset_minus)) plain.replace(0, typeset_minus.size(), 1, '-');
  for (char& letter : plain) {
    if (letter == decimal_mark) letter = '.';
    if (letter == 'd' || letter == 'D') letter = 'e';
  }
  return parse_plain(plain);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) text.remove_prefix(2);
    if (text.ends_with(no_break_space)) text.remove_suffix(2);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  for (const auto* end = text.begin();;) {
    const auto* start = std::find_if_not(end, text.end(), is_blank);
    if (start == text.end()) return;
    end = std::find_if(start, text.end(), is_blank);
    words.emplace_back(start, end);
  }
}

}  // namespace kernos::io
