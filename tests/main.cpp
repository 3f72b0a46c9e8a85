#include <gtest/gtest.h>

#include "kernos/device/runtime.hpp"

#ifdef __SANITIZE_ADDRESS__
// HDF5 1.10 itself leaks each object header that it finds damaged, and Teem its scratch lists for
// some damaged headers. fontconfig keeps its settings to the end, behind offsets that the checker
// cannot follow.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libhdf5\nleak:airArray\nleak:libfontconfig";
}
#endif

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const kernos::Runtime runtime;
  kernos::set_poisoned_allocations(true);
  return RUN_ALL_TESTS();
}
