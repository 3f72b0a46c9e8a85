#include "kernos/output/plots/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

// Seven rows of five bits for each letter, from the top left. A font library would need font files,
// which the nodes of a cluster often lack.
constexpr std::string_view letters = "0123456789abcdefghijklmnopqrstuvwxyz.,-+=_()";
constexpr std::array<std::uint64_t, letters.size()> glyphs{
    0x3a33ae62e, 0x11942109f, 0x3a213221f, 0x78217043e, 0x4a52f8842, 0x7e1e0843e, 0x3a10f462e,
    0x7c2211084, 0x3a317462e, 0x3a317842e, 0x3a31fc631, 0x7a31f463e, 0x3e108420f, 0x7a318c63e,
    0x7e10f421f, 0x7e10f4210, 0x3e109c62f, 0x4631fc631, 0x38842108e, 0x04210862e, 0x4654c5251,
    0x42108421f, 0x4775ac631, 0x47359c631, 0x3a318c62e, 0x7a31f4210, 0x3a318d64d, 0x7a31f5251,
    0x3e107043e, 0x7c8421084, 0x46318c62e, 0x463152884, 0x4631ad771, 0x462a22a31, 0x462a21084,
    0x7c222221f, 0x0000000c6, 0x000001844, 0x000070000, 0x0084f9080, 0x001f07c00, 0x00000001f,
    0x88842082,  0x208210888};

}  // namespace

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, width_); ++x) {
      pixels_[static_cast<std::size_t>(y) * width_ + x] = colour;
    }
  }
}

void Canvas::line(double x0, double y0, double x1, double y1, Colour colour) {
  const int steps = 1 + static_cast<int>(std::max(std::abs(x1 - x0), std::abs(y1 - y0)));
  for (int step = 0; step <= steps; ++step) {
    const double along = static_cast<double>(step) / steps;
    fill(static_cast<int>(std::lerp(x0, x1, along) - 0.5),
         static_cast<int>(std::lerp(y0, y1, along) - 0.5), 2, 2, colour);
  }
}

void Canvas::text(int x, int y, std::string_view words, Align align, Colour colour) {
  x -= static_cast<int>(align) * static_cast<int>(words.size()) * letter_width / 2;
  for (const char letter : lower_case(words)) {
    const std::size_t number = letters.find(letter);
    const std::uint64_t glyph = number == std::string_view::npos ? 0 : glyphs.at(number);
    for (int bit = 0; bit < 35; ++bit) {
      if ((glyph >> (34 - bit) & 1U) != 0)
        fill(x + 2 * (bit % 5), y - 7 + 2 * (bit / 5), 2, 2, colour);
    }
    x += letter_width;
  }
}

}  // namespace kernos::io
