#include "kernos/formats/tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/tables/table_layout.hpp"

namespace kernos::io {
namespace {

// Whether the mark in "1,234" or "1.234" could be grouping thousands.
bool may_be_grouped(std::string_view field, char mark) {
  const std::size_t first = field.find_first_not_of("+-");
  const std::size_t at = field.find(mark);
  return at != std::string_view::npos && field.size() == at + 4 && at > first && at <= first + 3 &&
         field[first] != '0';
}

bool is_data(const Record& record, const TableLayout& layout) {
  return record.line >= layout.first_line && !record.is_comment;
}

// Calls visit(record) for each row of data.
template <class Visit>
void visit_rows(RecordReader reader, const TableLayout& layout, const Visit& visit) {
  for (Record record; reader.next(record);) {
    if (is_data(record, layout)) visit(record);
  }
}

char detect_decimal_mark(std::string_view text, char delimiter, const TableLayout& layout,
                         const std::string& file) {
  // A comma in a field needs quotes around it, or another delimiter.
  if (text.find(delimiter == ',' ? '"' : ',') == std::string_view::npos) return '.';
  std::int64_t points = 0;
  std::int64_t commas = 0;
  std::string doubt;
  RecordReader reader(text, delimiter);
  // A thousand votes settle it. A later field with the other mark is refused when it is read.
  for (Record record; commas + points < 1000 && reader.next(record);) {
    if (!is_data(record, layout)) continue;
    for (const std::size_t column : layout.columns) {
      const std::string_view field = field_of(record, column);
      points += field.find('.') != std::string_view::npos ? 1 : 0;
      if (field.find(',') == std::string_view::npos) continue;
      // Semicolons separate fields where commas mark decimals.
      if (delimiter == ';' || !may_be_grouped(field, ',')) {
        ++commas;
      } else if (doubt.empty()) {
        doubt = fmt::format(
            "{}:{}: the comma in '{}' may mark decimals or thousands; set points.decimal = \",\", "
            "or save the file without thousands separators",
            file, record.line, field);
      }
    }
  }
  if (!doubt.empty() && commas + points == 0) throw InputError(doubt);
  return commas > 0 && commas >= points ? ',' : '.';
}

bool is_summary_label(std::string_view field) {
  constexpr std::array labels{"total", "totals", "grand total", "sum", "mean", "average"};
  return !field.empty() && field[0] >= 'A' && field.size() < 12 &&
         std::ranges::count(labels, lower_case(field)) > 0;
}

}  // namespace

Table read_table(const Path& path, const TableOptions& options) {
  const std::string file = path.string();
  const std::string text = read_text(path);
  if (text.find('\0') != std::string::npos) {
    throw InputError(file + ": is not a text file; save it as CSV");
  }
  const char delimiter = detect_delimiter(text);
  const RecordReader reader(text, delimiter);
  TableLayout layout = find_layout(reader, file, options.columns, options.also);
  std::optional<std::size_t> species;
  if (!options.species.empty()) {
    species = find_layout(reader, file, {options.species}, {}).columns[0];
    layout.leave_out(*species);
  }
  const char mark = options.decimal_mark ? *options.decimal_mark
                                         : detect_decimal_mark(text, delimiter, layout, file);

  Table table{{static_cast<int>(layout.columns.size()), {}}, layout.names};
  std::vector<double>& coordinates = table.points.coordinates;
  visit_rows(reader, layout, [&](const Record& record) {
    if (record.fields.size() > layout.width) {
      throw InputError(
          fmt::format("{}:{}: has {} fields where the table has {}; look for a stray '{}'", file,
                      record.line, record.fields.size(), layout.width, delimiter));
    }
    if (is_summary_label(record.fields[0])) {
      throw InputError(
          fmt::format("{}:{}: the row '{}' looks like a summary, not a point; remove it", file,
                      record.line, record.fields[0]));
    }
    const std::size_t size_before = coordinates.size();
    for (std::size_t k = 0; k < layout.columns.size(); ++k) {
      const std::size_t column = layout.columns[k];
      const std::string_view field = field_of(record, column);
      if (const auto value = parse_number(field, mark); value && std::isfinite(*value)) {
        coordinates.push_back(*value);
        continue;
      }
      if (is_missing(field) && options.skip_missing) {
        coordinates.resize(size_before);
        ++table.skipped_rows;
        return;
      }
      throw InputError(fmt::format(
          "{}:{}: column {} holds '{}', not a finite number; {}", file, record.line,
          layout.names[k], field,
          is_missing(field)
              ? (options.keys.empty()
                     ? "mend the row"
                     : fmt::format(
                           "mend the row, choose {0}.columns, or set {0}.skip_missing = true",
                           options.keys))
              : fmt::format("write it plainly, with '{}' for decimals and no thousands separators",
                            mark)));
    }
    if (species) table.species.add(field_of(record, *species));
  });
  return table;
}

}  // namespace kernos::io
