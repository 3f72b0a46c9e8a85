// Numbers and words in text, whatever the locale.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kernos::io {

// The whole of `text`. Takes a leading plus, a typeset minus and Fortran's 1.0D0; "nan" and "inf"
// come back as such.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Splits at blanks, into a list that the caller keeps to save allocations.
void split_words(std::string_view text, std::vector<std::string_view>& words);

}  // namespace kernos::io
