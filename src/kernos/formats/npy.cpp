#include "kernos/formats/npy.hpp"

#include <fmt/format.h>

#include <regex>

#include "kernos/core/errors.hpp"

namespace kernos::io {

NpyHeader read_npy_header(const Path& path) {
  std::ifstream file = open_input(path);
  const std::vector<unsigned char> magic = read_bytes(file, 8);
  const SampleType length_type{'u', magic[6] == 1 ? 2 : 4};
  const auto length =
      static_cast<std::int64_t>(length_type.decode(read_bytes(file, length_type.bytes).data()));
  const std::vector<unsigned char> bytes = read_bytes(file, std::min<std::int64_t>(length, 1024));
  const std::string text(bytes.begin(), bytes.end());
  std::smatch kind;
  std::smatch extents;
  std::regex_search(text, kind, std::regex(R"('descr': *'([<>|=])([buif])(\d)')"));
  std::regex_search(text, extents, std::regex(R"('shape': *\(([\d, ]*)\))"));
  const SampleType type = kind.empty() ? SampleType{'?'}
                                       : SampleType{kind[2] == "b" ? 'u' : kind.str(2)[0],
                                                    std::stoi(kind[3]), kind[1] == ">"};
  if (std::string(magic.begin(), magic.begin() + 6) != "\x93NUMPY" || extents.empty() ||
      !type.is_supported()) {
    throw InputError(path.string() +
                     ": is not a NumPy array of booleans, integers or floats of up to 64 bits");
  }

  NpyHeader header{{},
                   type,
                   text.find("'fortran_order': True") != std::string::npos,
                   8 + length_type.bytes + length};
  double needed = type.bytes;
  std::istringstream list(std::regex_replace(extents.str(1), std::regex(","), " "));
  for (std::int64_t extent = 0; list >> extent;) {
    header.shape.push_back(extent);
    needed *= static_cast<double>(extent);
  }
  const double held =
      static_cast<double>(std::filesystem::file_size(path)) - static_cast<double>(header.offset);
  if (held < needed || !list.eof()) {
    throw InputError(fmt::format("{}: is truncated, with {:.0f} bytes for its shape of ({})",
                                 path.string(), held, extents.str(1)));
  }
  return header;
}

}  // namespace kernos::io
