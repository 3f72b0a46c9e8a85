// Numbers that a program holds in the host's memory, of any type and in any order.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace kernos {

// Extents with the slowest axis first, as in NumPy and HDF5.
using Shape = std::vector<std::int64_t>;

std::int64_t size_of(const Shape& shape);

struct SampleType {
  char kind = 'u';  // 'u', 'i' or 'f', as in NumPy
  int bytes = 1;
  bool is_big_endian = false;

  bool is_supported() const;
  double decode(const unsigned char* sample) const;
  // Of `count` samples that lie `stride` bytes apart.
  void decode_row(const unsigned char* first, std::int64_t stride, std::int64_t count,
                  double* values) const;
};

class HostArray {
 public:
  // Shares the memory, which `first` keeps alive. The strides are in bytes; without them the last
  // axis varies fastest. Throws an InputError for a type or a shape that cannot be.
  HostArray(std::shared_ptr<const void> first, SampleType type, Shape shape, Shape strides = {});

  // Takes the values, which must be as many as the shape has.
  template <class Value>
  HostArray(std::vector<Value> values, const Shape& shape)
      : HostArray(kept(std::move(values), shape), type_of<Value>(), shape) {}

  const Shape& shape() const { return shape_; }

  // Entries are numbered with the last axis fastest, whatever the strides.
  void read(std::int64_t first, std::int64_t count, double* values) const;
  std::vector<double> values() const;

 private:
  static void require_size(std::size_t count, const Shape& shape);

  template <class Value>
  static std::shared_ptr<const void> kept(std::vector<Value> values, const Shape& shape) {
    require_size(values.size(), shape);
    const auto owner = std::make_shared<const std::vector<Value>>(std::move(values));
    return {owner, owner->data()};
  }

  template <class Value>
  static SampleType type_of() {
    const char whole = std::is_signed_v<Value> ? 'i' : 'u';
    return {std::is_integral_v<Value> ? whole : 'f', sizeof(Value),
            std::endian::native == std::endian::big};
  }

  std::shared_ptr<const void> first_;
  SampleType type_;
  Shape shape_;
  Shape strides_;
};

}  // namespace kernos
