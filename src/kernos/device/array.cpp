#include "kernos/device/array.hpp"

namespace kernos::detail {
namespace {

template <class Byte, class Space>
using Bytes = Kokkos::View<Byte*, Space, Kokkos::MemoryUnmanaged>;

template <class From, class To>
void copy_between(const void* source, std::int64_t bytes, void* target) {
  Kokkos::deep_copy(Bytes<char, To>(static_cast<char*>(target), bytes),
                    Bytes<const char, From>(static_cast<const char*>(source), bytes));
}

}  // namespace

void copy_to_device(const void* source, std::int64_t bytes, void* target) {
  copy_between<Kokkos::HostSpace, Device::memory_space>(source, bytes, target);
}

void copy_to_host(const void* source, std::int64_t bytes, void* target) {
  copy_between<Device::memory_space, Kokkos::HostSpace>(source, bytes, target);
}

}  // namespace kernos::detail
