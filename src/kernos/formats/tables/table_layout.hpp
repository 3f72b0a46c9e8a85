// Works out where a table's header and data are, and which columns hold the coordinates.
#pragma once

#include <string>

#include "kernos/formats/tables/records.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::io {

struct TableLayout {
  std::int64_t first_line = 1;  // anything above is a title or the header
  std::size_t width = 0;        // no row may have more fields
  std::vector<std::size_t> columns;
  std::vector<std::string> names;
  std::vector<std::string> doubts{};

  // Unless it is the only one.
  void leave_out(std::size_t column);
};

// `file` is for messages.
TableLayout find_layout(RecordReader reader, const std::string& file, const TableOptions& options);

// Empty, or a word such as NA.
bool is_missing(std::string_view field);

}  // namespace kernos::io
