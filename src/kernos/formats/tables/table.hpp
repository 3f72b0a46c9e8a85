// Points from a table of text, as programs, spreadsheets and people write it.
#pragma once

#include <functional>
#include <optional>

#include "kernos/core/frame.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

struct TableOptions {
  std::vector<std::string> columns;  // names, or numbers from 1; chosen from the file when empty
  bool skip_missing = false;
  std::optional<char> decimal_mark{};
  // The columns to take after x, y and z, when those are chosen by default.
  std::function<bool(const std::string&)> also{};
  std::string keys{};     // the deck's table of these options, for messages; empty if it has none
  std::string species{};  // a column, by name or number
  std::optional<bool> has_header{};    // decides on a first row of 0, 1, 2 ...
  std::optional<bool> has_comments{};  // decides on rows that begin with #
  std::string entry = "geometry.N";    // in place of `keys`, where only the columns can be chosen
  bool has_counter = true;  // whether a first column of 1, 2, 3 ... may just count the rows

  std::string weights{};  // a column, by name or number
  // The coordinates' names, if they have these.
  std::vector<std::string> usual_columns{"x", "y", "z"};

  // Such as "points.columns".
  std::string key(const std::string& name) const {
    return (keys.empty() ? entry : keys) + "." + name;
  }
};

struct Table {
  Points points;
  std::vector<std::string> columns;
  std::int64_t skipped_rows = 0;
  Species species{};
  std::vector<std::string> doubts{};
  std::vector<double> weights{};
};

Table read_table(const Path& path, const TableOptions& options);

}  // namespace kernos::io
