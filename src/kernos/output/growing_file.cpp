#include "kernos/output/growing_file.hpp"

#include "kernos/output/field_dataset.hpp"
#include "kernos/output/snapshots.hpp"

namespace kernos::io {
namespace {

// A finished file stays as it is, since it is a result, and a viewer may hold it open.
Path reopened(const Path& path) {
  if (std::filesystem::exists(path))
    std::filesystem::copy_file(path, partial_name(path),
                               std::filesystem::copy_options::overwrite_existing);
  return partial_name(path);
}

// The values of a dataset of up to three axes, as cells.
Box box_of(const Shape& shape) {
  Box box{{}, {1, 1, 1}};
  std::copy_n(shape.rbegin(), std::min<std::size_t>(shape.size(), 3), box.high.begin());
  return box;
}

// The start and the count of the longest block of whole rows that begins with that value.
std::array<Shape, 2> block_at(const Shape& shape, std::int64_t first, std::int64_t most_values) {
  const Box all = box_of(shape);
  const Index3 start = all.cell_at(first);
  Index3 count{most_values, 1, 1};
  if (shape.size() > 1)
    count = {all.high[0],
             std::clamp<std::int64_t>(most_values / all.high[0], 1, all.high[1] - start[1]), 1};
  const auto rank = std::ssize(shape);
  return {Shape(start.rend() - rank, start.rend()), Shape(count.rend() - rank, count.rend())};
}

}  // namespace

GrowingFile::GrowingFile(const Path& path, const std::optional<Ledger>& so_far)
    : Hdf5File(so_far ? reopened(path) : partial_name(path), so_far ? Mode::update : Mode::create),
      path_(path),
      ledger_(so_far.value_or(Ledger{})) {
  if (!so_far) set_attribute("format_version", results_format_version);
}

GrowingFile::GrowingFile() : Hdf5File("the results in memory", Mode::create_in_memory) {}

bool GrowingFile::exists(const Path& path) {
  return std::filesystem::exists(path) || std::filesystem::exists(partial_name(path));
}

void GrowingFile::verify(const Path& path, const Ledger& ledger) {
  const Path name = std::filesystem::exists(path) ? path : partial_name(path);
  const Hdf5File file(name, Mode::read);
  for (const auto& [dataset_name, entry] : ledger) {
    const Dataset dataset = file.open(dataset_name);
    const std::int64_t bytes = dataset.element_bytes();
    const auto end = static_cast<std::int64_t>(entry[1]);
    std::uint64_t sum = 0;
    for (auto first = static_cast<std::int64_t>(entry[0]);
         first < end && end <= size_of(dataset.shape());) {
      const auto [start, count] =
          block_at(dataset.shape(), first, std::min<std::int64_t>(end - first, 1 << 21));
      std::vector<std::byte> values(size_of(count) * bytes);
      dataset.read(start, count, values.data());
      sum += checksum_of(values, bytes, first);
      first += size_of(count);
    }
    if (sum != entry[2])
      throw std::runtime_error(name.string() + ": '" + dataset_name + "' fails its checksum");
  }
}

void GrowingFile::add_rows(const std::string& name, std::int64_t first, std::int64_t count,
                           const void* values) {
  const Dataset dataset = open(name);
  dataset.end_with_row(first + count);
  if (count == 0) return;
  const Shape shape = dataset.shape();
  const std::int64_t width = shape.size() > 1 ? shape.back() : 1;
  const auto [start, extents] = block_at(shape, first * width, count * width);
  dataset.write(start, extents, values);
  const std::int64_t bytes = dataset.element_bytes();
  auto& [begin, end, sum] =
      ledger_.try_emplace(name, Ledger::mapped_type{static_cast<std::uint64_t>(first * width)})
          .first->second;
  end = (first + count) * width;
  sum += checksum_of(
      {static_cast<const std::byte*>(values), static_cast<std::size_t>(count * width * bytes)},
      bytes, first * width);
}

void GrowingFile::add_list(const std::string& name, const std::vector<std::int64_t>& values) {
  create(name, Element::int64, {std::ssize(values)});
  add_rows(name, 0, std::ssize(values), values.data());
}

void GrowingFile::sync() const {
  flush();
  sync_file(partial_name(path_));
}

void GrowingFile::finish() {
  if (path_.empty()) return;
  close();
  publish(path_);
}

}  // namespace kernos::io
