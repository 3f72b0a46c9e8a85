#include "kernos/io/field_dataset.hpp"

namespace kernos::io {
namespace {

constexpr std::int64_t slab_bytes = 16 << 20;

Shape in_file_order(const Index3& index, std::int64_t components, std::int64_t last) {
  Shape shape{index[2], index[1], index[0]};
  if (components > 1) shape.push_back(last);
  return shape;
}

// Calls move(slab, start, count, buffer), then shows the buffer to `visit`.
template <class Move>
void move_slabs(const Box& domain, std::int64_t components, std::int64_t element_bytes,
                const SlabVisitor& visit, const Move& move) {
  std::vector<std::byte> buffer;
  visit_slabs(domain, slab_bytes / (components * element_bytes), [&](const Box& slab) {
    buffer.resize(slab.size() * components * element_bytes);
    move(slab, in_file_order(Box{domain.low, slab.low}.extents(), components, 0),
         in_file_order(slab.extents(), components, components), buffer.data());
    if (visit) visit(domain.offset_of(slab.low) * components, buffer);
  });
}

}  // namespace

Dataset write_field(const Hdf5File& file, const FieldAccess& field, const Box& whole,
                    const SlabVisitor& visit) {
  const Box domain = field.part.size() > 0 ? field.part : whole;
  Dataset dataset =
      file.create(field.name, field.element,
                  in_file_order(domain.extents(), field.components, field.components));
  move_slabs(domain, field.components, bytes_of(field.element), visit,
             [&](const Box& slab, const Shape& start, const Shape& count, void* buffer) {
               field.read(slab, buffer);
               dataset.write(start, count, buffer);
             });
  return dataset;
}

void read_field(const Hdf5File& file, const FieldAccess& field, const Box& whole) {
  const Box domain = field.part.size() > 0 ? field.part : whole;
  const Dataset dataset = file.open(field.name);
  if (dataset.shape() != in_file_order(domain.extents(), field.components, field.components) ||
      dataset.element_bytes() != bytes_of(field.element)) {
    throw std::runtime_error("the stored '" + field.name + "' has another shape or precision");
  }
  move_slabs(domain, field.components, bytes_of(field.element), {},
             [&](const Box& slab, const Shape& start, const Shape& count, void* buffer) {
               dataset.read(start, count, buffer);
               field.write(slab, buffer);
             });
}

void scan_field(const Dataset& dataset, const SlabVisitor& visit) {
  const Shape shape = dataset.shape();
  if (shape.size() != 3 && (shape.size() != 4 || shape[3] < 2)) {
    throw std::runtime_error("a dataset is not a field");
  }
  move_slabs({{}, {shape[2], shape[1], shape[0]}}, shape.size() > 3 ? shape[3] : 1,
             dataset.element_bytes(), visit,
             [&](const Box& /*slab*/, const Shape& start, const Shape& count, void* buffer) {
               dataset.read(start, count, buffer);
             });
}

}  // namespace kernos::io
