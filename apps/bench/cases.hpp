#pragma once

#include <string>
#include <vector>

#include "baselines.hpp"

namespace kernos::bench {

struct Case {
  std::string name;
  std::string size;
  double items;           // cells or pairs in one repetition
  double bytes_per_item;  // the least that must cross the memory bus; 0 if it does not matter
  std::string unit;
  double items_per_unit;
  std::function<Work()> prepare;
  std::function<double()> count_items{};  // in place of `items`, when that takes time
};

// `small` shrinks every case, to check that they run.
std::vector<Case> copy_cases(bool small);
std::vector<Case> solver_cases(bool small);

}  // namespace kernos::bench
