#include "kernos/run/snapshot_writer.hpp"

#include "kernos/core/host_memory.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {

// Slabs of whole rows or planes each lie in one stretch of the copy.
FieldAccess copied(const FieldAccess& field, std::vector<std::byte>& copy) {
  const Box domain = field.part;
  const std::int64_t cell_bytes = field.components * bytes_of(field.element);
  if (copy.empty()) {
    copy.reserve(domain.size() * cell_bytes);
    prefer_huge_pages(copy.data(), domain.size() * cell_bytes);
    copy.resize(domain.size() * cell_bytes);
  }
  const auto start_of = [domain, cell_bytes, data = copy.data()](const Box& slab) {
    return data + domain.offset_of(slab.low) * cell_bytes;
  };
  visit_slabs(domain, (16 << 20) / cell_bytes,
              [&](const Box& slab) { field.read(slab, start_of(slab)); });
  const auto read = [start_of, cell_bytes](const Box& slab, void* target) {
    std::memcpy(target, start_of(slab), slab.size() * cell_bytes);
  };
  return {field.name, field.element, field.components, read, {}, {}, field.part};
}

}  // namespace

void SnapshotWriter::start(const std::vector<FieldAccess>& fields, Write write) {
  wait();
  std::int64_t bytes = 0;
  for (const FieldAccess& field : fields)
    bytes += field.part.size() * field.components * bytes_of(field.element);
  if (ranks::count() > 1 || (copies_.empty() && bytes > host_memory_available() / 4))
    return write(fields);
  copies_.resize(fields.size());
  std::vector<FieldAccess> frozen;
  for (std::size_t k = 0; k < fields.size(); ++k) frozen.push_back(copied(fields[k], copies_[k]));
  writing_ = std::async(std::launch::async, std::move(write), std::move(frozen));
}

void SnapshotWriter::wait() {
  if (writing_.valid()) writing_.get();
}

void SnapshotWriter::poll() {
  if (writing_.valid() && writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    wait();
}

}  // namespace kernos::run
