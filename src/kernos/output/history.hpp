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

// A CSV file with one row for each report. Numbers keep all their digits.
class History {
 public:
  // Keeps the rows up to `last_step` of a file that is there.
  History(const Path& path, const std::vector<Column>& columns, std::int64_t last_step);

  // Does nothing if the step has its row.
  void add(std::int64_t step, const std::vector<Column>& columns);

  void sync() const { sync_file(path_); }

 private:
  Path path_;
  std::ofstream file_;
  std::int64_t last_step_ = -1;
};

// Each column under its heading as the file spells it, with NaN for an empty field.
std::map<std::string, std::vector<double>> read_history(const Path& path);

// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_text(std::string_view text);

}  // namespace kernos::io
