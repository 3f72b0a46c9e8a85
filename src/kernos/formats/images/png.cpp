#include <fmt/format.h>
#include <png.h>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/colours.hpp"
#include "kernos/formats/images/patches.hpp"

namespace kernos::io {
namespace {

// The full interface, because the simple one would pass 16-bit labels through a gamma curve.
struct PngReader {
  Path path;
  std::ifstream file = open_input(path);
  std::string error{};
  Palette palette{};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);

  explicit PngReader(Path name) : path(std::move(name)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fail(png_structp failed, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(failed))->error = message;
    png_longjmp(failed, 1);
  }

  // A failure jumps out of the calls, so they may own nothing.
  template <class Calls>
  void attempt(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) != 0)
      throw InputError(fmt::format("{}: is not a whole PNG file: {}", path.string(), error));
    calls();
  }

  // Returns how often the rows must be read.
  int read_header() {
    png_set_read_fn(png, &file, [](png_structp reading, png_bytep bytes, std::size_t count) {
      auto& from = *static_cast<std::ifstream*>(png_get_io_ptr(reading));
      if (!from.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
        png_error(reading, "it ends early");
    });
    png_set_user_limits(png, 65536, 65536);
    png_read_info(png, info);
    read_palette();
    png_set_packing(png);
    png_set_strip_alpha(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    return passes;
  }

  void decode(const unsigned char* row, const Box& patch, Pixels pixels, double* values) const {
    const int bits = png_get_bit_depth(png, info);
    const SampleType type{'u', bits / 8, true};
    const int channels = png_get_channels(png, info);
    for (std::int64_t x = patch.low[0]; x < patch.high[0]; ++x) {
      const auto part = [&](int k) { return type.decode(row + (x * channels + k) * type.bytes); };
      if (channels == 3) {
        *values++ = pixel_value({part(0), part(1), part(2)}, bits);
      } else {
        *values++ = pixels == Pixels::colours && bits == 8 && row[x] < palette.size()
                        ? palette[row[x]]
                        : part(0);
      }
    }
  }

  void read_palette() {
    png_colorp entries = nullptr;
    int count = 0;
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
      png_get_PLTE(png, info, &entries, &count);
    if (count == 0) palette = grey_palette(std::min<int>(png_get_bit_depth(png, info), 8));
    for (const png_color& entry : std::span(entries, count))
      palette.push_back(pixel_value({1.0 * entry.red, 1.0 * entry.green, 1.0 * entry.blue}, 8));
  }
};

}  // namespace

ImageHeader read_png_patches(const Path& path, Pixels pixels, const PatchVisitor& visit) {
  PngReader reader(path);
  int passes = 1;
  reader.attempt([&] { passes = reader.read_header(); });
  const Index3 size{png_get_image_width(reader.png, reader.info),
                    png_get_image_height(reader.png, reader.info), 1};
  ImageHeader header{.size = size, .palettes = {reader.palette}};
  if (!visit.wants || !visit.wants({{}, size})) return header;
  // Each pass of an interlaced image adds to every row.
  const auto row_bytes = static_cast<std::int64_t>(png_get_rowbytes(reader.png, reader.info));
  const std::int64_t kept_rows = passes > 1 ? size[1] : 1;
  require_room(4 * static_cast<double>(row_bytes * kept_rows), size, path);
  std::vector<unsigned char> rows(row_bytes * kept_rows);
  for (int pass = 1; pass <= passes; ++pass) {
    for (std::int64_t y = 0; y < size[1]; ++y) {
      unsigned char* const row = &rows[y % kept_rows * row_bytes];
      reader.attempt([&] { png_read_row(reader.png, row, nullptr); });
      if (pass < passes) continue;
      visit.offer({{0, y, 0}, {size[0], y + 1, 1}}, [&](const Box& patch, double* values) {
        reader.decode(row, patch, pixels, values);
      });
    }
  }
  reader.attempt([&] { png_read_end(reader.png, nullptr); });
  return header;
}

}  // namespace kernos::io
