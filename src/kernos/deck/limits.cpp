#include "kernos/deck/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernos/core/errors.hpp"
#include "kernos/formats/files.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::deck {

void refuse_other_format(const std::filesystem::path& file) {
  const std::string ending = io::lower_case(file.extension().string());
  constexpr std::array usual{"", ".toml", ".txt", ".in", ".inp", ".deck", ".cfg"};
  if (std::ranges::count(usual, ending) > 0) return;
  throw InputError(fmt::format(
      "{}: is no deck, and this app takes no file of the format {} in place of one. A deck is "
      "TOML, and names its images (TIFF, PNG, MetaImage, NRRD, .npy, HDF5, raw) and meshes (STL, "
      "OBJ, PLY) under [[geometry]]",
      file.string(), ending));
}

std::string read_deck_text(const std::filesystem::path& file) {
  constexpr std::uintmax_t most_bytes = 16 << 20;
  if (std::filesystem::is_regular_file(file) && std::filesystem::file_size(file) > most_bytes) {
    refuse_other_format(file);
    throw InputError(fmt::format("{}: is above the limit of {} for a deck; is it the right file?",
                                 file.string(), io::format_bytes(most_bytes)));
  }
  return io::read_text(file);
}

void refuse_deep_keys(std::string_view text, std::string_view source) {
  constexpr int most_dots = 10'000;
  // A line's dots, but for one after each comma or equals sign that may be a number's.
  int dots = 0;
  int line = 1;
  bool may_be_decimal = true;
  char before = '\n';
  for (const char letter : text) {
    if (letter == '\n') {
      ++line;
      dots = 0;
    }
    if (letter == ',' || letter == '=' || letter == '\n') may_be_decimal = true;
    const bool follows_digit = before >= '0' && before <= '9';
    before = letter;
    if (letter != '.' || (std::exchange(may_be_decimal, false) && follows_digit)) continue;
    if (++dots > most_dots) {
      throw InputError(fmt::format("{}:{}: has keys of more than {} parts, which is the limit",
                                   source, line, most_dots));
    }
  }
}

}  // namespace kernos::deck
