#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

struct Column {
  std::string name;
  std::optional<double> value;
  bool is_logged = true;  // on the console too
};

// CSV text with one row for each report. Numbers keep all their digits.
class History {
 public:
  using Table = std::map<std::string, std::vector<double>>;

  // Keeps the rows up to `last_step` of a file that is there. Without a path it stays in memory.
  History(std::optional<Path> path, const std::vector<Column>& columns, std::int64_t last_step);

  // Does nothing if the step has its row.
  void add(std::int64_t step, const std::vector<Column>& columns);

  void sync() const;

  // Each column by its name, "step" too, with NaN for an empty field.
  Table read() const;

 private:
  std::optional<Path> path_;
  std::vector<std::string> names_{"step"};
  std::int64_t heading_size_ = 0;
  std::ofstream file_;
  std::string text_;  // in its place
  std::int64_t last_step_ = -1;
};

// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_text(std::string_view text);

}  // namespace kernos::io
