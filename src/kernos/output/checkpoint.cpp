#include "kernos/output/checkpoint.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/output/field_dataset.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::io {
namespace {

std::uint64_t checksum_of_text(const std::string& text) {
  return checksum_of(std::as_bytes(std::span(text)), 1);
}

void refuse_newer_format(const Hdf5File& file, const Path& path) {
  const std::int64_t version = file.integer_attribute("format_version");
  if (version <= checkpoint_format_version) return;
  throw InputError(
      fmt::format("{} has format version {}, and this Kernos reads up to {}; use a newer one",
                  path.string(), version, checkpoint_format_version));
}

// Over all ranks these add up to 0 for a whole dataset.
std::uint64_t share_of_mismatch(const Hdf5File& file, const std::string& name) {
  const Dataset dataset = file.open(name);
  const bool is_text = dataset.shape().empty();
  std::uint64_t sum = is_text ? 0 : share_of_checksum(dataset);
  if (!ranks::is_first()) return sum;
  if (is_text) sum = checksum_of_text(file.read_text(name));
  return sum - dataset.integer_attribute("checksum");
}

}  // namespace

void write_checkpoint(const Path& path, const CheckpointHeader& header,
                      const std::vector<FieldAccess>& fields, const Grid& grid) {
  const auto begin = [&](const Hdf5File& file) {
    file.set_attribute("format_version", checkpoint_format_version);
    for (const auto& [name, text] : {std::pair("deck", header.deck), {"state", header.state}}) {
      file.create_text(name, text)
          .set_attribute("checksum", static_cast<std::int64_t>(checksum_of_text(text)));
    }
  };
  write_fields(path, begin, fields, grid, Checksums::with);
}

CheckpointHeader verify_checkpoint(const Path& path) {
  CheckpointHeader header;
  std::vector<std::string> names;
  std::vector<std::uint64_t> mismatches;
  ranks::together([&] {
    const Hdf5File file(path, Hdf5File::Mode::read);
    refuse_newer_format(file, path);
    names = file.names();
    for (const std::string& name : names) mismatches.push_back(share_of_mismatch(file, name));
    header = {file.read_text("deck"), file.read_text("state")};
  });
  ranks::sum(mismatches);
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (mismatches[k] != 0)
      throw std::runtime_error(fmt::format("{}: '{}' fails its checksum", path.string(), names[k]));
  }
  return header;
}

void load_checkpoint(const Path& path, const std::vector<FieldAccess>& fields, const Grid& grid) {
  ranks::together([&] {
    const Hdf5File file(path, Hdf5File::Mode::read);
    for (const FieldAccess& field : fields) read_field(file, field, grid);
  });
  for (const FieldAccess& field : fields) {
    if (field.share) field.share();
  }
}

}  // namespace kernos::io
