#include <gtest/gtest.h>

#include "kernos/device/runtime.hpp"

#ifdef __SANITIZE_ADDRESS__
// HDF5 1.10 itself leaks each object header that it finds damaged.
extern "C" const char* __lsan_default_suppressions() { return "leak:libhdf5"; }
#endif

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const kernos::Runtime runtime;
  kernos::set_poisoned_allocations(true);
  return RUN_ALL_TESTS();
}
