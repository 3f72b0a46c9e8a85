// Cuts delimited text into records and fields.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kernos::io {

struct Record {
  std::int64_t line = 0;
  bool is_comment = false;               // began with #, which is cut off
  bool is_quoted = false;                // its first field
  std::vector<std::string_view> fields;  // trimmed and unquoted, without empty ones at the end
};

inline std::string_view field_of(const Record& record, std::size_t column) {
  return column < record.fields.size() ? record.fields[column] : "";
}

class RecordReader {
 public:
  // A space as the delimiter stands for any run of blanks.
  RecordReader(std::string_view text, char delimiter, bool has_comments = true)
      : rest_(text), delimiter_(delimiter), has_comments_(has_comments) {}

  // Skips records with nothing in them. False at the end.
  bool next(Record& record);

 private:
  std::string_view take_field();
  void skip_blanks();

  std::string_view rest_;
  char delimiter_;
  bool has_comments_;
  std::int64_t line_ = 1;
};

// The delimiter that leaves the most text in numbers.
char detect_delimiter(std::string_view text, bool has_comments);

// With either decimal mark.
bool looks_like_number(std::string_view field);

// Several numbers with blanks between them: a sign of the wrong delimiter.
bool is_run_of_numbers(std::string_view field);

}  // namespace kernos::io
