#include <gtest/gtest.h>

#include "kernos/core/runtime.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const kernos::Runtime runtime;
  kernos::set_poisoned_allocations(true);
  return RUN_ALL_TESTS();
}
