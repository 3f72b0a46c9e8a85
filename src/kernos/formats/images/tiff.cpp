#include <fmt/format.h>
#include <tiffio.h>

#include <bit>
#include <cstring>
#include <memory>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/patches.hpp"

namespace kernos::io {
namespace {

// libtiff reports through one handler for the whole process.
std::string first_error;

void keep_error(const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (first_error.empty()) first_error = text.data();
}

class TiffReader {
 public:
  explicit TiffReader(const Path& path) : path_(path) {
    first_error.clear();
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(nullptr);
    tiff_.reset(TIFFOpen(path.c_str(), "r"));
    check(tiff_ != nullptr);
  }

  Index3 read(const PatchVisitor& visit) {
    if (imagej_number("channels") > 1 ||
        (imagej_number("frames") > 1 && imagej_number("slices") > 1)) {
      refuse("is an ImageJ hyperstack; save one channel of one frame");
    }
    // Above 4 GB ImageJ writes one page, with the other images right behind its pixels.
    if (const std::int64_t images = imagej_number("images");
        images > 1 && TIFFLastDirectory(tiff_.get()) != 0) {
      SampleType type = sample_type();
      type.is_big_endian = TIFFIsBigEndian(tiff_.get()) != 0;
      return read_raw_patches(
          path_, static_cast<std::int64_t>(TIFFGetStrileOffset(tiff_.get(), 0)),
          {tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), images},
          type, visit);
    }
    Index3 stack{};
    for (bool more = true; more;) {
      if ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
        add_slices(
            stack,
            {tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), 1},
            path_);
        if (visit.wants) read_page({{0, 0, stack[2] - 1}, stack}, visit);
      }
      more = TIFFLastDirectory(tiff_.get()) == 0;
      if (more) check(TIFFReadDirectory(tiff_.get()) == 1);
    }
    return stack;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", path_.string(), problem));
  }

  void check(bool succeeded) const {
    if (!succeeded || !first_error.empty()) refuse("is not a whole TIFF file: " + first_error);
  }

  template <class Value>
  Value tag(std::uint32_t name) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff_.get(), name, &value);
    return value;
  }

  std::int64_t imagej_number(const std::string& name) const {
    char* text = nullptr;
    TIFFGetField(tiff_.get(), TIFFTAG_IMAGEDESCRIPTION, &text);
    if (text == nullptr || !std::string_view(text).starts_with("ImageJ=")) return 0;
    const char* const found = std::strstr(text, fmt::format("\n{}=", name).c_str());
    return found == nullptr ? 0 : std::strtoll(found + name.size() + 2, nullptr, 10);
  }

  SampleType sample_type() const {
    const auto format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const int bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const char kind =
        format == SAMPLEFORMAT_IEEEFP ? 'f' : (format == SAMPLEFORMAT_INT ? 'i' : 'u');
    const SampleType type{kind, (bits + 7) / 8, std::endian::native == std::endian::big};
    if (!type.is_supported() || (bits % 8 != 0 && 8 % bits != 0)) {
      refuse(fmt::format("has {}-bit samples of a kind that is not read; save it with 8, 16 or 32",
                         bits));
    }
    if (tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) != 1)
      refuse("has several channels; save it as grey");
    return type;
  }

  // A strip is a tile as wide as the page.
  void read_page(const Box& page, const PatchVisitor& visit) const {
    if (!visit.wants(page)) return;
    TIFF* const tiff = tiff_.get();
    const SampleType type = sample_type();
    const int bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const bool is_tiled = TIFFIsTiled(tiff) != 0;
    const std::int64_t width = is_tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.high[0];
    const std::int64_t height =
        is_tiled ? tag<std::uint32_t>(TIFFTAG_TILELENGTH)
                 : std::min<std::int64_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page.high[1]);
    if (width < 1 || height < 1 || width > page.high[0] + 8192 || height > page.high[1] + 8192)
      refuse("has damaged tiles");
    const std::int64_t row_bytes = (width * bits + 7) / 8;
    require_room(4.0 * static_cast<double>(row_bytes) * static_cast<double>(height),
                 {width, height, 1}, path_);
    std::vector<unsigned char> bytes;

    const auto decode = [&](const Box& tile, const Box& patch, double* values) {
      visit_rows(patch, [&](const Index3& first, std::int64_t length) {
        const unsigned char* const row = &bytes[(first[1] - tile.low[1]) * row_bytes];
        const std::int64_t left = first[0] - tile.low[0];
        if (bits == 8 && type.kind == 'u')
          return void(values = std::copy_n(row + left, length, values));
        for (std::int64_t bit = left * bits; bit < (left + length) * bits; bit += bits) {
          *values++ = bits >= 8 ? type.decode(row + bit / 8)
                                : row[bit / 8] >> (8 - bits - bit % 8) & ((1 << bits) - 1);
        }
      });
    };
    std::uint32_t number = 0;
    for (std::int64_t top = 0; top < page.high[1]; top += height) {
      for (std::int64_t left = 0; left < page.high[0]; left += width, ++number) {
        const Box tile =
            overlap(page, {{left, top, 0}, {left + width, top + height, page.high[2]}});
        if (!visit.wants(tile)) continue;
        const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        bytes.resize(row_bytes * height);
        check(read(tiff, number, bytes.data(), std::ssize(bytes)) > 0);
        visit.offer(tile, [&](const Box& patch, double* values) { decode(tile, patch, values); });
      }
    }
  }

  Path path_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace

Index3 read_tiff_patches(const Path& path, const PatchVisitor& visit) {
  return TiffReader(path).read(visit);
}

}  // namespace kernos::io
