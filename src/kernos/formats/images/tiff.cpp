#include <fmt/format.h>
#include <tiffio.h>

#include <bit>
#include <memory>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/colours.hpp"
#include "kernos/formats/images/patches.hpp"
#include "kernos/formats/images/tiff_description.hpp"

namespace kernos::io {
namespace {

// libtiff reports through one handler for the whole process.
std::string first_error;

void keep_error(const char* /*module*/, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (first_error.empty()) first_error = text.data();
}

// How a page stores its pixels.
struct PixelFormat {
  SampleType type;
  int bits;
  int parts;        // 1, or 3 for red, green and blue
  int interleaved;  // the samples of a pixel that lie side by side
  Palette palette;

  // Samples that fill no whole bytes are packed with their highest bit first.
  double sample(const unsigned char* row, std::int64_t number) const {
    if (bits == 8 * type.bytes) return type.decode(row + number * type.bytes);
    const std::int64_t end = (number + 1) * bits;
    std::uint64_t packed = 0;
    for (std::int64_t byte = number * bits / 8; 8 * byte < end; ++byte)
      packed = packed << 8U | row[byte];
    return static_cast<double>(packed >> (-end & 7) & ((1U << bits) - 1));
  }
};

class TiffReader {
 public:
  TiffReader(const Path& path, Pixels pixels) : path_(path), pixels_(pixels) {
    first_error.clear();
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(nullptr);
    tiff_.reset(TIFFOpen(path.c_str(), "r"));
    check_directory(tiff_ != nullptr);
  }

  ImageHeader read(const PatchVisitor& visit) {
    const StackDescription stack = describe();
    ImageHeader header{{}, stack.voxel.sizes, stack.voxel.unit, stack.doubts};
    if (stack.slices > page_size()[2] && TIFFLastDirectory(tiff_.get()) != 0) {
      header.size = read_behind_one_page(stack.slices, visit);
      return header;
    }
    for (bool more = true; more;) {
      if ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
        const Index3 low{0, 0, header.size[2]};
        add_slices(header.size, page_size(), path_);
        header.palettes.insert(palette());
        if (visit.wants) read_page({low, header.size}, visit);
      }
      more = TIFFLastDirectory(tiff_.get()) == 0;
      if (more) check_directory(TIFFReadDirectory(tiff_.get()) == 1);
    }
    if (header.size[2] < stack.slices) {
      header.doubts.push_back(fmt::format("{}: its description has {} slices, but it holds only {}",
                                          path_.string(), stack.slices, header.size[2]));
    }
    return header;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", path_.string(), problem));
  }

  void check(bool succeeded) const {
    if (!succeeded || !first_error.empty()) refuse("is not a whole TIFF file: " + first_error);
  }

  // libtiff also complains of tags that it can do without.
  void check_directory(bool succeeded) const {
    if (succeeded && first_error.find("ad value") != std::string::npos) first_error.clear();
    check(succeeded);
  }

  template <class Value>
  Value tag(std::uint32_t name) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff_.get(), name, &value);
    return value;
  }

  Index3 page_size() const {
    return {tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
            tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH)};
  }

  StackDescription describe() const {
    const char* const text = tag<char*>(TIFFTAG_IMAGEDESCRIPTION);
    const int samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    if (text != nullptr && *text == '{' && samples > 1 &&
        tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
      refuse(
          fmt::format("has {} colour planes, which may have been slices; save a stack with "
                      "photometric='minisblack', or a picture as grey",
                      samples));
    }
    const auto size_from = [&](std::uint32_t resolution) {
      return tag<float>(resolution) > 0 ? 1 / static_cast<double>(tag<float>(resolution)) : 1;
    };
    return describe_stack(path_, text != nullptr ? text : "",
                          {size_from(TIFFTAG_XRESOLUTION), size_from(TIFFTAG_YRESOLUTION)},
                          samples);
  }

  Palette palette() const {
    const int bits = std::clamp<int>(tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE), 1, 8);
    Palette entries = grey_palette(bits);
    std::array<std::uint16_t*, 3> map{};
    if (bits == tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) &&
        TIFFGetField(tiff_.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) == 1) {
      for (std::size_t k = 0; k < entries.size(); ++k) {
        const auto part = [&](int n) { return std::floor(map[n][k] / 256.0); };
        entries[k] = pixel_value({part(0), part(1), part(2)}, 8);
      }
    }
    return entries;
  }

  PixelFormat pixel_format() const {
    const auto format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const int bits = tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const char kind =
        format == SAMPLEFORMAT_IEEEFP ? 'f' : (format == SAMPLEFORMAT_INT ? 'i' : 'u');
    const SampleType type{kind, (bits + 7) / 8, std::endian::native == std::endian::big};
    if (!type.is_supported() || format > SAMPLEFORMAT_VOID ||
        (bits % 8 != 0 && (kind != 'u' || bits > 16))) {
      refuse(fmt::format("has {}-bit samples of a kind that is not read; save it with 8, 16 or 32",
                         bits));
    }
    const int samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const bool is_rgb =
        tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB && kind == 'u' && bits <= 16;
    std::uint16_t extras = 0;
    std::uint16_t* meanings = nullptr;
    TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    const bool has_alpha = extras == 1 && (is_rgb || meanings[0] != EXTRASAMPLE_UNSPECIFIED);
    const int parts = samples - (has_alpha ? 1 : 0);
    if (parts != 1 && (parts != 3 || !is_rgb)) refuse("has several channels; save one, as grey");
    const bool has_planes = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const bool looks_up = pixels_ == Pixels::colours && bits <= 8 && kind == 'u' && parts == 1;
    return {type, bits, parts, has_planes ? 1 : samples, looks_up ? palette() : Palette{}};
  }

  // ImageJ above 4 GB, and tifffile if asked, put the other slices right behind the first's pixels.
  Index3 read_behind_one_page(std::int64_t slices, const PatchVisitor& visit) const {
    PixelFormat format = pixel_format();
    if (tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE || format.bits % 8 != 0 ||
        tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) > 1 || TIFFIsTiled(tiff_.get()) != 0) {
      refuse(fmt::format("is a stack of {} slices with only one page; save it with a page for each",
                         slices));
    }
    format.type.is_big_endian = TIFFIsBigEndian(tiff_.get()) != 0;
    return read_raw_patches(path_, static_cast<std::int64_t>(TIFFGetStrileOffset(tiff_.get(), 0)),
                            {page_size()[0], page_size()[1], slices}, format.type, visit);
  }

  // A strip is a tile as wide as the page.
  Index3 tile_size() const {
    const Index3 page = page_size();
    Index3 tile{page[0], std::min<std::int64_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), page[1]),
                1};
    if (TIFFIsTiled(tiff_.get()) != 0) {
      tile = {tag<std::uint32_t>(TIFFTAG_TILEWIDTH), tag<std::uint32_t>(TIFFTAG_TILELENGTH),
              tag<std::uint32_t>(TIFFTAG_TILEDEPTH)};
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (tile[axis] < 1 || tile[axis] > page[axis] + 8192) refuse("has damaged tiles");
    }
    return tile;
  }

  void read_page(const Box& page, const PatchVisitor& visit) const {
    if (!visit.wants(page)) return;
    TIFF* const tiff = tiff_.get();
    const bool is_tiled = TIFFIsTiled(tiff) != 0;
    // libtiff counts only the strips of a page's first slice.
    if (page.extent(2) > 1 && !is_tiled) {
      if (page.low[2] > 0) refuse("has several pages that are stacks; save a page for each slice");
      return void(read_behind_one_page(page.extent(2), visit));
    }
    const PixelFormat format = pixel_format();
    const Index3 size = tile_size();
    const std::int64_t row_bytes = (size[0] * format.interleaved * format.bits + 7) / 8;
    require_room(12.0 * static_cast<double>(row_bytes) * static_cast<double>(size[1] * size[2]),
                 size, path_);
    Box tiles;
    for (int axis = 0; axis < 3; ++axis)
      tiles.high[axis] = (page.extent(axis) - 1) / size[axis] + 1;
    std::vector<std::vector<unsigned char>> planes(format.interleaved == 1 ? format.parts : 1);
    visit_cells(tiles, [&](const Index3& index) {
      const Index3 low =
          shifted(page.low, {index[0] * size[0], index[1] * size[1], index[2] * size[2]});
      const Box tile{low, shifted(low, size)};
      if (!visit.wants(overlap(page, tile))) return;
      auto number = static_cast<std::uint32_t>(tiles.offset_of(index));
      for (std::vector<unsigned char>& bytes : planes) {
        bytes.resize(row_bytes * size[1] * size[2]);
        const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        size[2] > 1 ? read_deep_tile(number, bytes)
                    : check(read(tiff, number, bytes.data(), std::ssize(bytes)) > 0);
        number += static_cast<std::uint32_t>(tiles.size());
      }
      visit.offer(overlap(page, tile), [&](const Box& patch, double* values) {
        visit_rows(patch, [&](const Index3& first, std::int64_t length) {
          decode(format, planes, tile.offset_of(first) / size[0] * row_bytes, first[0] - low[0],
                 {values, values + length});
          values += length;
        });
      });
    });
  }

  // TIFFReadEncodedTile would unpack only its first slice.
  void read_deep_tile(std::uint32_t number, std::vector<unsigned char>& bytes) const {
    std::vector<unsigned char> packed(std::min<std::uintmax_t>(
        TIFFGetStrileByteCount(tiff_.get(), number), std::filesystem::file_size(path_)));
    check(TIFFReadRawTile(tiff_.get(), number, packed.data(), std::ssize(packed)) > 0);
    check(TIFFReadFromUserBuffer(tiff_.get(), number, packed.data(), std::ssize(packed),
                                 bytes.data(), std::ssize(bytes)) == 1);
  }

  static void decode(const PixelFormat& format,
                     const std::vector<std::vector<unsigned char>>& planes, std::int64_t row,
                     std::int64_t x, std::span<double> values) {
    const bool is_plain = format.parts * format.interleaved == 1 && format.palette.empty();
    if (is_plain && format.bits == 8 && format.type.kind == 'u')
      return void(std::copy_n(&planes[0][row + x], values.size(), values.begin()));
    for (double& value : values) {
      const auto part = [&](int k) {
        return planes.size() > 1 ? format.sample(&planes[k][row], x)
                                 : format.sample(&planes[0][row], x * format.interleaved + k);
      };
      value = format.parts == 3 ? pixel_value({part(0), part(1), part(2)}, format.bits) : part(0);
      if (!format.palette.empty()) value = format.palette[static_cast<std::size_t>(value)];
      ++x;
    }
  }

  Path path_;
  Pixels pixels_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace

ImageHeader read_tiff_patches(const Path& path, Pixels pixels, const PatchVisitor& visit) {
  return TiffReader(path, pixels).read(visit);
}

}  // namespace kernos::io
