// The stretches of unlabelled cells along x in a rank's box, united where they share a face.
#pragma once

#include "kernos/geometry/joints.hpp"
#include "kernos/geometry/label_view.hpp"

namespace kernos::geometry {

class Runs {
 public:
  Runs(const Grid& grid, const LabelView& labels);

  // Fills in the part of each cell of a box, or no_part.
  void list_parts(const Box& layer, std::int64_t* parts);

  // Between ranks and across periodic faces.
  std::vector<Joint> joints();

  // Calls visit(first cell, length, part) for each run.
  void visit(const std::function<void(const Index3&, int, int)>& visit);

 private:
  struct Run {
    int begin, end;
    int link;
  };

  void add_row(const std::uint8_t* row, std::int64_t length);
  int root_of(int run);
  void unite_rows(std::int64_t row, std::int64_t earlier);

  Grid grid_;
  std::vector<Run> runs_;
  std::vector<int> row_starts_{0};
};

// Numbers a rank's parts from 0. Those that joints tie together come first, and have the same
// numbers on all ranks.
class PartNumbers {
 public:
  explicit PartNumbers(std::span<const Joint> joints)
      : groups_(group_parts(joints)), shared_(groups_.count) {}

  std::int64_t operator()(std::int64_t part) {
    const auto [entry, is_new] = groups_.of_parts.try_emplace(global_part(part), groups_.count);
    groups_.count += is_new ? 1 : 0;
    return entry->second;
  }

  std::int64_t shared() const { return shared_; }
  std::int64_t count() const { return groups_.count; }  // so far

 private:
  Groups groups_;
  std::int64_t shared_;
};

}  // namespace kernos::geometry
