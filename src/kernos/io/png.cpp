#include "kernos/io/png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/io/slices.hpp"

namespace kernos::io {
namespace {

// The full interface, because the simple one would pass 16-bit labels through a gamma curve.
struct PngReader {
  std::ifstream file;
  std::string error{};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);

  explicit PngReader(const Path& path) : file(open_input(path)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fail(png_structp failed, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(failed))->error = message;
    png_longjmp(failed, 1);
  }

  bool read() {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_read_fn(png, &file, [](png_structp reading, png_bytep bytes, std::size_t count) {
      auto& from = *static_cast<std::ifstream*>(png_get_io_ptr(reading));
      if (!from.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
        png_error(reading, "it ends early");
    });
    png_set_user_limits(png, 65536, 65536);
    png_read_png(png, info, PNG_TRANSFORM_PACKING | PNG_TRANSFORM_STRIP_ALPHA, nullptr);
    return true;
  }
};

}  // namespace

void read_png_slice(const Path& path, const SliceVisitor& visit) {
  PngReader reader(path);
  if (!reader.read())
    throw InputError(fmt::format("{}: is not a whole PNG file: {}", path.string(), reader.error));
  Slice slice(png_get_image_width(reader.png, reader.info),
              png_get_image_height(reader.png, reader.info), path);
  const SampleType type{'u', png_get_bit_depth(reader.png, reader.info) == 16 ? 2 : 1, true};
  const int channels = png_get_channels(reader.png, reader.info);
  const png_bytep* const rows = png_get_rows(reader.png, reader.info);
  for (std::int64_t k = 0; k < std::ssize(slice.values); ++k) {
    const unsigned char* const pixel =
        rows[k / slice.width] + k % slice.width * channels * type.bytes;
    double sum = 0;
    for (int channel = 0; channel < channels; ++channel)
      sum += type.decode(pixel + channel * type.bytes);
    slice.values[k] = std::round(sum / channels);
  }
  visit(slice);
}

void write_png(const Path& path, int width, const std::vector<Colour>& pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = static_cast<png_uint_32>(pixels.size() / width);
  image.format = PNG_FORMAT_RGB;
  if (png_image_write_to_file(&image, partial_name(path).c_str(), 0, pixels.data(), 0, nullptr) ==
      0) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), &image.message[0]));
  }
  publish(path);
}

}  // namespace kernos::io
