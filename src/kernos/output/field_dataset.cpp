#include "kernos/output/field_dataset.hpp"

#include <cstring>

#include "kernos/core/hash.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::io {
namespace {

template <class Bits>
std::uint64_t sum_hashes(std::span<const std::byte> values, std::int64_t first) {
  std::uint64_t sum = 0;
  for (std::size_t k = 0; k < values.size() / sizeof(Bits); ++k) {
    Bits bits = 0;
    std::memcpy(&bits, &values[k * sizeof(Bits)], sizeof(Bits));
    sum += random_bits(bits, first + k);
  }
  return sum;
}

// Where a field's cells lie in its dataset.
struct Placement {
  Box whole;
  std::int64_t components;
  std::int64_t element_bytes;
  Box own{};  // that this rank writes

  Shape in_file_order(const Index3& index, std::int64_t last) const {
    Shape shape{index[2], index[1], index[0]};
    if (components > 1) shape.push_back(last);
    return shape;
  }
  Shape start_of(const Box& slab) const {
    return in_file_order(Box{whole.low, slab.low}.extents(), 0);
  }
  Shape shape_of(const Box& slab) const { return in_file_order(slab.extents(), components); }
  std::int64_t bytes_in(std::int64_t cells) const { return cells * components * element_bytes; }

  std::vector<Box> slabs_in(const Box& box) const {
    constexpr std::int64_t slab_bytes = 16 << 20;
    std::vector<Box> slabs;
    visit_slabs(overlap(box, whole), slab_bytes / bytes_in(1),
                [&](const Box& slab) { slabs.push_back(slab); });
    return slabs;
  }

  std::uint64_t checksum(const Box& slab, std::span<const std::byte> values) const {
    std::uint64_t sum = 0;
    visit_rows(slab, [&](const Index3& first, std::int64_t length) {
      sum += checksum_of(values.subspan(bytes_in(slab.offset_of(first)), bytes_in(length)),
                         element_bytes, whole.offset_of(first) * components);
    });
    return sum;
  }
};

Placement placement_of(const FieldAccess& field, const Grid& grid) {
  return {field.part.size() > 0 ? field.part : grid.domain(), field.components,
          bytes_of(field.element),
          field.is_list ? (ranks::is_first() ? field.part : Box{}) : grid.owned};
}

class FieldWriter {
 public:
  FieldWriter(const Path& path, const std::vector<FieldAccess>& fields, const Grid& grid,
              Checksums checksums)
      : partial_(partial_name(path)),
        fields_(fields),
        grid_(grid),
        sums_(checksums == Checksums::with ? fields.size() : 0) {}

  // Taking the disk's space first lets one rank find it full. MPI-IO does not always tell.
  void lay_out(const std::function<void(const Hdf5File&)>& begin) const {
    Hdf5File file(partial_, Hdf5File::Mode::create);
    begin(file);
    for (const FieldAccess& field : fields_) {
      const Placement placement = placement_of(field, grid_);
      file.create_in_full(field.name, field.element, placement.shape_of(placement.whole));
    }
    file.close();
    if (ranks::count() > 1) reserve_space(partial_);
  }

  void write_in_turn() {
    for (int rank = 0; rank < ranks::count(); ++rank) {
      ranks::together([&] {
        if (rank != ranks::index()) return;
        Hdf5File file(partial_, Hdf5File::Mode::update);
        for (std::size_t k = 0; k < fields_.size(); ++k) {
          const Placement placement = placement_of(fields_[k], grid_);
          const Dataset dataset = file.open(fields_[k].name);
          for (const Box& slab : placement.slabs_in(placement.own))
            dataset.write(placement.start_of(slab), placement.shape_of(slab), fetch(k, slab));
        }
        file.close();
        if (!ranks::is_first()) sync_file(partial_);
      });
    }
  }

  // Errors are agreed on at each call, as closing the file is collective too.
  void write_at_once() {
    Hdf5File file(partial_, Hdf5File::Mode::update_together);
    for (std::size_t k = 0; k < fields_.size(); ++k) {
      const Placement placement = placement_of(fields_[k], grid_);
      const Dataset dataset = file.open(fields_[k].name);
      std::vector<Box> slabs = placement.slabs_in(placement.own);
      slabs.resize(static_cast<std::size_t>(ranks::maximum_of(static_cast<double>(slabs.size()))));
      for (const Box& slab : slabs) {
        ranks::together([&] { fetch(k, slab); });
        ranks::together([&] {
          dataset.write_together(placement.start_of(slab), placement.shape_of(slab),
                                 buffer_.data());
        });
      }
    }
    ranks::together([&] { file.flush(); });
    ranks::together([&] { file.close(); });
  }

  void add_checksums() {
    if (sums_.empty()) return;
    ranks::sum(sums_);
    ranks::on_first([&] {
      Hdf5File file(partial_, Hdf5File::Mode::update);
      for (std::size_t k = 0; k < fields_.size(); ++k)
        file.open(fields_[k].name).set_attribute("checksum", static_cast<std::int64_t>(sums_[k]));
      file.close();
    });
  }

 private:
  const std::byte* fetch(std::size_t k, const Box& slab) {
    if (slab.size() == 0) return nullptr;
    const Placement placement = placement_of(fields_[k], grid_);
    buffer_.resize(placement.bytes_in(slab.size()));
    fields_[k].read(slab, buffer_.data());
    if (!sums_.empty()) sums_[k] += placement.checksum(slab, buffer_);
    return buffer_.data();
  }

  Path partial_;
  const std::vector<FieldAccess>& fields_;
  const Grid& grid_;
  std::vector<std::uint64_t> sums_;
  std::vector<std::byte> buffer_{std::byte{}};
};

}  // namespace

std::uint64_t checksum_of(std::span<const std::byte> values, std::int64_t element_bytes,
                          std::int64_t first) {
  if (element_bytes == 8) return sum_hashes<std::uint64_t>(values, first);
  if (element_bytes == 4) return sum_hashes<std::uint32_t>(values, first);
  return sum_hashes<std::uint8_t>(values, first);
}

void write_fields(const Path& path, const std::function<void(const Hdf5File&)>& begin,
                  const std::vector<FieldAccess>& fields, const Grid& grid,
                  Checksums checksums) try {
  FieldWriter writer(path, fields, grid, checksums);
  ranks::on_first([&] { writer.lay_out(begin); });
  Hdf5File::can_update_together(path) ? writer.write_at_once() : writer.write_in_turn();
  writer.add_checksums();
  ranks::on_first([&] { publish(path); });
} catch (const std::runtime_error&) {
  // On a full disk the rest would keep a restart from writing anything.
  std::error_code nothing_more_to_do;
  if (ranks::is_first()) std::filesystem::remove(partial_name(path), nothing_more_to_do);
  throw;
}

void read_field(const Hdf5File& file, const FieldAccess& field, const Grid& grid) {
  const Placement placement = placement_of(field, grid);
  const Dataset dataset = file.open(field.name);
  if (dataset.shape() != placement.shape_of(placement.whole) ||
      dataset.element_bytes() != placement.element_bytes) {
    throw std::runtime_error("the stored '" + field.name + "' has another shape or precision");
  }
  std::vector<std::byte> buffer;
  for (const Box& slab : placement.slabs_in(field.is_list ? field.part : grid.owned)) {
    buffer.resize(placement.bytes_in(slab.size()));
    dataset.read(placement.start_of(slab), placement.shape_of(slab), buffer.data());
    field.write(slab, buffer.data());
  }
}

std::uint64_t share_of_checksum(const Dataset& dataset) {
  const Shape shape = dataset.shape();
  if ((shape.size() != 3 && (shape.size() != 4 || shape[3] < 2)) || !dataset.is_stored_in_full())
    throw std::runtime_error("a dataset is not a whole field");
  const Placement placement{{{}, {shape[2], shape[1], shape[0]}},
                            shape.size() > 3 ? shape[3] : 1,
                            dataset.element_bytes()};
  const std::vector<Box> slabs = placement.slabs_in(placement.whole);
  std::vector<std::byte> buffer;
  std::uint64_t sum = 0;
  for (std::size_t k = ranks::index(); k < slabs.size(); k += ranks::count()) {
    buffer.resize(placement.bytes_in(slabs[k].size()));
    dataset.read(placement.start_of(slabs[k]), placement.shape_of(slabs[k]), buffer.data());
    sum += placement.checksum(slabs[k], buffer);
  }
  return sum;
}

}  // namespace kernos::io
