#include "kernos/core/host_array.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>

#include "kernos/core/errors.hpp"

namespace kernos {
namespace {

template <class Value>
void convert_row(const unsigned char* first, std::int64_t stride, std::int64_t count,
                 double* values) {
  for (std::int64_t k = 0; k < count; ++k) {
    Value value{};
    std::memcpy(&value, first + k * stride, sizeof(value));
    values[k] = static_cast<double>(value);
  }
}

}  // namespace

std::int64_t size_of(const Shape& shape) {
  std::int64_t size = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size) || size > std::int64_t{1} << 56)
      throw InputError("an array's extents must be 0 or more, and fit in memory");
  }
  return size;
}

bool SampleType::is_supported() const {
  if (kind == 'f') return bytes == 2 || bytes == 4 || bytes == 8;
  return (kind == 'u' || kind == 'i') && (bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8);
}

double SampleType::decode(const unsigned char* sample) const {
  std::uint64_t bits = 0;
  for (int k = 0; k < bytes; ++k) bits = bits << 8U | sample[is_big_endian ? k : bytes - 1 - k];
  if (kind == 'u') return static_cast<double>(bits);
  const int unused = 64 - 8 * bytes;
  if (kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  if (bytes == 8) return std::bit_cast<double>(bits);
  if (bytes == 2) {
    // A sign, five bits of exponent and ten of fraction.
    const auto exponent = static_cast<int>(bits >> 10U & 31U);
    const auto fraction = static_cast<double>(bits & 1023U);
    const double size = exponent == 31 ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                                       : std::ldexp(fraction + (exponent > 0 ? 1024 : 0),
                                                    std::max(exponent, 1) - 25);
    return bits >> 15U != 0 ? -size : size;
  }
  return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

// The commonest types are not taken apart byte by byte.
void SampleType::decode_row(const unsigned char* first, std::int64_t stride, std::int64_t count,
                            double* values) const {
  const bool is_own_real =
      kind == 'f' && is_big_endian == (std::endian::native == std::endian::big);
  if (is_own_real && bytes == 8) return convert_row<double>(first, stride, count, values);
  if (is_own_real && bytes == 4) return convert_row<float>(first, stride, count, values);
  if (kind == 'u' && bytes == 1) return convert_row<std::uint8_t>(first, stride, count, values);
  for (std::int64_t k = 0; k < count; ++k) values[k] = decode(first + k * stride);
}

HostArray::HostArray(std::shared_ptr<const void> first, SampleType type, Shape shape, Shape strides)
    : first_(std::move(first)),
      type_(type),
      shape_(std::move(shape)),
      strides_(std::move(strides)) {
  if (!type_.is_supported())
    throw InputError("an array must hold integers or floats of up to 64 bits");
  if (size_of(shape_) > 0 && !first_) throw InputError("an array has no memory");
  if (!strides_.empty() && strides_.size() != shape_.size())
    throw InputError("an array needs a stride for each axis");
  if (!strides_.empty()) return;
  for (auto axis = shape_.begin(); axis != shape_.end(); ++axis)
    strides_.push_back(type_.bytes * size_of({axis + 1, shape_.end()}));
}

void HostArray::require_size(std::size_t count, const Shape& shape) {
  if (static_cast<std::int64_t>(count) == size_of(shape)) return;
  throw InputError("an array has " + std::to_string(count) + " entries, but its shape has " +
                   std::to_string(size_of(shape)));
}

void HostArray::read(std::int64_t first, std::int64_t count, double* values) const {
  const std::int64_t length = shape_.empty() ? 1 : shape_.back();
  const std::int64_t stride = shape_.empty() ? 0 : strides_.back();
  for (const std::int64_t end = first + count; first < end;) {
    const auto* entry = static_cast<const unsigned char*>(first_.get());
    std::int64_t rest = first;
    for (std::size_t axis = shape_.size(); axis-- > 0; rest /= shape_[axis])
      entry += rest % shape_[axis] * strides_[axis];
    const std::int64_t in_row = std::min(length - first % length, end - first);
    type_.decode_row(entry, stride, in_row, values);
    values += in_row;
    first += in_row;
  }
}

std::vector<double> HostArray::values() const {
  std::vector<double> all(size_of(shape_));
  read(0, std::ssize(all), all.data());
  return all;
}

}  // namespace kernos
