// Enough drawing for a plot. Pixels count from the top left, and what falls outside is dropped.
#pragma once

#include "kernos/formats/images/png.hpp"

namespace kernos::io {

inline constexpr Colour ink{30, 30, 30};

class Canvas {
 public:
  static constexpr int letter_width = 12;

  // Of the anchor within the text.
  enum class Align { left, centre, right };

  Canvas(int width, int height)
      : width_(width),
        height_(height),
        pixels_(static_cast<std::size_t>(width) * height, {255, 255, 255}) {}

  void fill(int left, int top, int width, int height, Colour colour);
  void line(double x0, double y0, double x1, double y1, Colour colour);

  // Centred on y, in capitals.
  void text(int x, int y, std::string_view words, Align align, Colour colour = ink);

  void save(const Path& path) const { write_png(path, width_, pixels_); }

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace kernos::io
