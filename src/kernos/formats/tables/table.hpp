// Points from a table of text, as programs, spreadsheets and people write it.
#pragma once

#include <optional>

#include "kernos/core/frame.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

struct TableOptions {
  std::vector<std::string> columns;  // names, or numbers from 1; chosen from the file when empty
  bool skip_missing = false;
  std::optional<char> decimal_mark;
  std::vector<std::string> also{};  // taken after x, y and z when those are chosen by default
  std::string keys{};     // the deck's table of these options, for messages; empty if it has none
  std::string species{};  // a column, by name or number
};

struct Table {
  Points points;
  std::vector<std::string> columns;
  std::int64_t skipped_rows = 0;
  Species species{};
};

Table read_table(const Path& path, const TableOptions& options);

}  // namespace kernos::io
