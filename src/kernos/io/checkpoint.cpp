#include "kernos/io/checkpoint.hpp"

#include <fmt/format.h>

#include <cstring>

#include "kernos/core/errors.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/io/field_dataset.hpp"

namespace kernos::io {
namespace {

// A sum over the values, each hashed with its position, so the slabs may be cut in any way.
struct Checksum {
  std::int64_t element_bytes;
  std::uint64_t sum = 0;

  template <class Bits>
  void add(std::int64_t first, std::span<const std::byte> values) {
    for (std::size_t k = 0; k < values.size() / sizeof(Bits); ++k) {
      Bits bits = 0;
      std::memcpy(&bits, &values[k * sizeof(Bits)], sizeof(Bits));
      sum += random_bits(bits, first + k);
    }
  }

  void operator()(std::int64_t first, std::span<const std::byte> values) {
    if (element_bytes == 8) return add<std::uint64_t>(first, values);
    if (element_bytes == 4) return add<std::uint32_t>(first, values);
    add<std::uint8_t>(first, values);
  }

  std::int64_t value() const { return static_cast<std::int64_t>(sum); }
};

std::int64_t checksum_of(const std::string& text) {
  Checksum checksum{1};
  checksum(0, std::as_bytes(std::span(text)));
  return checksum.value();
}

}  // namespace

void write_checkpoint(const Path& path, const CheckpointHeader& header,
                      const std::vector<FieldAccess>& fields, const Box& domain) {
  Hdf5File file(partial_name(path), Hdf5File::Mode::create);
  file.set_attribute("format_version", checkpoint_format_version);
  file.create_text("deck", header.deck).set_attribute("checksum", checksum_of(header.deck));
  file.create_text("state", header.state).set_attribute("checksum", checksum_of(header.state));
  for (const FieldAccess& field : fields) {
    Checksum checksum{bytes_of(field.element)};
    const Dataset dataset = write_field(file, field, domain, std::ref(checksum));
    dataset.set_attribute("checksum", checksum.value());
  }
  file.close();
  publish(path);
}

CheckpointHeader verify_checkpoint(const Path& path) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  if (const auto version = file.integer_attribute("format_version");
      version > checkpoint_format_version) {
    throw InputError(
        fmt::format("{} has format version {}, and this Kernos reads up to {}; use a newer one",
                    path.string(), version, checkpoint_format_version));
  }
  for (const std::string& name : file.names()) {
    const Dataset dataset = file.open(name);
    const bool is_text = dataset.shape().empty();
    Checksum checksum{dataset.element_bytes()};
    if (!is_text) scan_field(dataset, std::ref(checksum));
    const std::int64_t found = is_text ? checksum_of(file.read_text(name)) : checksum.value();
    if (found != dataset.integer_attribute("checksum")) {
      throw std::runtime_error(fmt::format("{}: '{}' fails its checksum", path.string(), name));
    }
  }
  return {file.read_text("deck"), file.read_text("state")};
}

void load_checkpoint(const Path& path, const std::vector<FieldAccess>& fields, const Box& domain) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  for (const FieldAccess& field : fields) read_field(file, field, domain);
}

}  // namespace kernos::io
