#include "kernos/output/plots/canvas.hpp"

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kernos::io {
namespace {

using Image = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
using Pen = std::unique_ptr<cairo_t, decltype(&cairo_destroy)>;

Image new_image(int width, int height) {
  return {cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height), cairo_surface_destroy};
}

// One for each stroke or text, since a pen that has failed once draws nothing more. So a name that
// is not UTF-8 loses only itself.
Pen new_pen(const Image& image, Colour colour) {
  Pen pen(cairo_create(image.get()), cairo_destroy);
  cairo_set_source_rgb(pen.get(), colour[0] / 255.0, colour[1] / 255.0, colour[2] / 255.0);
  return pen;
}

// Chooses the font, and returns the text's width.
double prepare_text(const Pen& pen, const std::string& words, double size) {
  cairo_select_font_face(pen.get(), "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                         CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(pen.get(), size);
  cairo_text_extents_t extents{};
  cairo_text_extents(pen.get(), words.c_str(), &extents);
  return extents.x_advance;
}

void clip_to(const Pen& pen, const Area& area) {
  cairo_rectangle(pen.get(), area.left, area.top, area.width, area.height);
  cairo_clip(pen.get());
}

}  // namespace

struct Canvas::Surface {
  Image image;
};

Canvas::Canvas(double width, double height)
    : surface_(new Surface{new_image(static_cast<int>(width), static_cast<int>(height))}) {
  cairo_paint(new_pen(surface_->image, {255, 255, 255}).get());
}

Canvas::~Canvas() = default;

void Canvas::line(const std::vector<Pixel>& points, Colour colour, double thickness,
                  const Area& bounds) {
  const Pen pen = new_pen(surface_->image, colour);
  clip_to(pen, bounds);
  cairo_set_line_width(pen.get(), thickness);
  cairo_set_line_join(pen.get(), CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap(pen.get(), CAIRO_LINE_CAP_ROUND);
  // A long path that crosses itself takes quadratic time, so it is drawn in pieces.
  constexpr std::size_t piece = 64;
  for (std::size_t first = 0; first < points.size(); first += piece) {
    for (std::size_t k = first; k <= std::min(first + piece, points.size() - 1); ++k) {
      const auto [x, y] = points[k];
      // cairo's coordinates have 24 bits.
      std::isfinite(x + y) ? cairo_line_to(pen.get(), x, std::clamp(y, -1e5, 1e5))
                           : cairo_new_sub_path(pen.get());
    }
    cairo_stroke(pen.get());
  }
}

void Canvas::rule(Pixel from, Pixel to, Colour colour) {
  const Pen pen = new_pen(surface_->image, colour);
  const double left = std::floor(std::min(from.x, to.x));
  const double top = std::floor(std::min(from.y, to.y));
  cairo_rectangle(pen.get(), left, top, std::floor(std::max(from.x, to.x)) + 1 - left,
                  std::floor(std::max(from.y, to.y)) + 1 - top);
  cairo_fill(pen.get());
}

void Canvas::image(const Area& area, int columns, const std::vector<Colour>& colours) {
  const auto rows = static_cast<int>(colours.size() / columns);
  const Image source = new_image(columns, rows);
  // A row of this format has no padding.
  std::ranges::transform(
      colours, reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(source.get())),
      [](const Colour& c) { return static_cast<std::uint32_t>(c[0] << 16 | c[1] << 8 | c[2]); });
  cairo_surface_mark_dirty(source.get());
  const Pen pen = new_pen(surface_->image, ink);
  clip_to(pen, area);
  cairo_translate(pen.get(), area.left, area.top);
  cairo_scale(pen.get(), area.width / columns, area.height / rows);
  cairo_set_source_surface(pen.get(), source.get(), 0, 0);
  cairo_pattern_set_filter(cairo_get_source(pen.get()), CAIRO_FILTER_NEAREST);
  cairo_pattern_set_extend(cairo_get_source(pen.get()), CAIRO_EXTEND_PAD);
  cairo_paint(pen.get());
}

void Canvas::text(Pixel anchor, const std::string& words, Lettering lettering) {
  const Pen pen = new_pen(surface_->image, ink);
  cairo_translate(pen.get(), std::round(anchor.x), std::round(anchor.y));
  if (lettering.is_upright) cairo_rotate(pen.get(), -std::numbers::pi / 2);
  const double width = prepare_text(pen, words, lettering.size);
  cairo_move_to(pen.get(), std::round(-lettering.anchor * width),
                std::round(0.36 * lettering.size));
  cairo_show_text(pen.get(), words.c_str());
}

double Canvas::text_width(const std::string& words, double size) {
  return prepare_text(new_pen(new_image(1, 1), ink), words, size);
}

std::string Canvas::png() const {
  const auto append = [](void* file, const unsigned char* bytes, unsigned count) {
    static_cast<std::string*>(file)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
  };
  std::string file;
  if (const cairo_status_t status =
          cairo_surface_write_to_png_stream(surface_->image.get(), append, &file))
    throw std::runtime_error(std::string("cannot draw a picture: ") +
                             cairo_status_to_string(status));
  return file;
}

}  // namespace kernos::io
