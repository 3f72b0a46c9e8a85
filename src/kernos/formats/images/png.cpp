#include <fmt/format.h>
#include <png.h>

#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/patches.hpp"

namespace kernos::io {
namespace {

// The full interface, because the simple one would pass 16-bit labels through a gamma curve.
struct PngReader {
  Path path;
  std::ifstream file = open_input(path);
  std::string error{};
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
    png_set_packing(png);
    png_set_strip_alpha(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    return passes;
  }

  void decode(const unsigned char* row, const Box& patch, double* values) const {
    const SampleType type{'u', png_get_bit_depth(png, info) == 16 ? 2 : 1, true};
    const int channels = png_get_channels(png, info);
    for (std::int64_t x = patch.low[0]; x < patch.high[0]; ++x) {
      double sum = 0;
      for (int channel = 0; channel < channels; ++channel)
        sum += type.decode(row + (x * channels + channel) * type.bytes);
      *values++ = std::round(sum / channels);
    }
  }
};

}  // namespace

Index3 read_png_patches(const Path& path, const PatchVisitor& visit) {
  PngReader reader(path);
  int passes = 1;
  reader.attempt([&] { passes = reader.read_header(); });
  const Index3 size{png_get_image_width(reader.png, reader.info),
                    png_get_image_height(reader.png, reader.info), 1};
  if (!visit.wants || !visit.wants({{}, size})) return size;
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
      visit.offer({{0, y, 0}, {size[0], y + 1, 1}},
                  [&](const Box& patch, double* values) { reader.decode(row, patch, values); });
    }
  }
  reader.attempt([&] { png_read_end(reader.png, nullptr); });
  return size;
}

}  // namespace kernos::io
