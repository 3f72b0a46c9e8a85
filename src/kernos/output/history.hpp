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

  // Goes on with a file that is there, and keeps its columns. If that lacks some, its rows after
  // `first_step` will be written again. Without a path it stays in memory.
  History(std::optional<Path> path, const std::vector<Column>& columns, std::int64_t first_step);

  // Does nothing if the step has its row.
  void add(std::int64_t step, const std::vector<Column>& columns);

  // Drops the rows of an earlier run that went further.
  void end_at(std::int64_t step);

  void sync() const;

  // Each column by its name, "step" too, with NaN for an empty field.
  Table read() const;

 private:
  // Of the file, with `padding` added to each row.
  void rewrite(const std::string& heading, std::int64_t last_step, const std::string& padding);

  std::optional<Path> path_;
  std::vector<std::string> names_{"step"};
  std::vector<std::size_t> places_;  // of a report's columns among those
  std::int64_t heading_size_ = 0;
  std::ofstream file_;
  mutable std::ifstream reader_;  // kept open, since a later run may take the file's name
  std::string text_;              // in its place
  std::int64_t last_step_ = -1;
};

// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_text(std::string_view text);

}  // namespace kernos::io
