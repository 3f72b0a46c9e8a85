#pragma once

#include <future>

#include "kernos/core/field_access.hpp"

namespace kernos::run {

// Lets a run step on while a snapshot is written, from a copy in the host's memory.
class SnapshotWriter {
 public:
  using Write = std::function<void(const std::vector<FieldAccess>&)>;

  // Writes at once instead if the copy would not fit, or if other ranks take part.
  void start(const std::vector<FieldAccess>& fields, Write write);

  // Both throw what the writing threw. Nothing else may use HDF5 until it has been waited for.
  void wait();
  void poll();

 private:
  std::vector<std::vector<std::byte>> copies_;
  std::future<void> writing_;  // last, so that it ends before the copies go
};

}  // namespace kernos::run
