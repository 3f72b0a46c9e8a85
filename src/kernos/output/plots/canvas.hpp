// Enough of cairo for a plot. Pixels count from the top left.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace kernos::io {

using Colour = std::array<std::uint8_t, 3>;
inline constexpr Colour ink{24, 28, 44};

struct Pixel {
  double x, y;
};

struct Area {
  double left, top, width, height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct Lettering {
  double anchor = 0;  // its place in the text: 0 at the start, 1 at the end
  double size = 15;
  bool is_upright = false;  // reads from the bottom up
};

class Canvas {
 public:
  Canvas(double width, double height);
  ~Canvas();
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;

  // With a gap at each point that is not finite, and only within `bounds`.
  void line(const std::vector<Pixel>& points, Colour colour, double thickness, const Area& bounds);
  // Along an axis, and one pixel thick.
  void rule(Pixel from, Pixel to, Colour colour = ink);
  // Rows from the top, stretched over the area with sharp edges.
  void image(const Area& area, int columns, const std::vector<Colour>& colours);

  // Centred on the anchor's line.
  void text(Pixel anchor, const std::string& words, Lettering lettering = {});
  static double text_width(const std::string& words, double size = Lettering{}.size);

  std::string png() const;  // the bytes of such a file

 private:
  struct Surface;
  std::unique_ptr<Surface> surface_;
};

}  // namespace kernos::io
