#include "kernos/formats/tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/formats/cut_number.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/molecules/packed_text.hpp"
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

char detect_decimal_mark(std::string_view text, char delimiter, RecordReader reader,
                         const TableLayout& layout, const std::string& file) {
  // A comma in a field needs quotes around it, or another delimiter.
  if (text.find(delimiter == ',' ? '"' : ',') == std::string_view::npos) return '.';
  std::int64_t points = 0;
  std::int64_t commas = 0;
  std::string doubt;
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

// A row whose name begins with # cannot be told from one that was put aside.
bool may_be_named_row(const Record& comment, const TableLayout& layout, char mark) {
  return comment.fields.size() == layout.width && std::ranges::count(layout.columns, 0) == 0 &&
         std::ranges::all_of(layout.columns, [&](std::size_t column) {
           return parse_number(comment.fields[column], mark).has_value();
         });
}

[[noreturn]] void refuse_field(const std::string& place, const std::string& column,
                               std::string_view field, const TableOptions& options, char mark) {
  std::string advice =
      fmt::format("write it plainly, with '{}' for decimals and no thousands separators", mark);
  if (is_missing(field)) {
    advice = options.keys.empty()
                 ? "mend the row"
                 : fmt::format("mend the row, choose {0}.columns, or set {0}.skip_missing = true",
                               options.keys);
  }
  throw InputError(fmt::format("{}: column {} holds '{}', not a finite number; {}", place, column,
                               field, advice));
}

// Returns false for one that is left out.
bool add_row(Table& table, const Record& record, const TableLayout& layout,
             const TableOptions& options, char mark, const std::string& file) {
  if (is_summary_label(record.fields[0])) {
    throw InputError(fmt::format("{}:{}: the row '{}' looks like a summary, not a point; remove it",
                                 file, record.line, record.fields[0]));
  }
  std::vector<double>& coordinates = table.points.coordinates;
  for (std::size_t k = 0; k < layout.columns.size(); ++k) {
    const std::string_view field = field_of(record, layout.columns[k]);
    if (const auto value = parse_number(field, mark); value && std::isfinite(*value)) {
      coordinates.push_back(*value);
      continue;
    }
    if (!is_missing(field) || !options.skip_missing)
      refuse_field(fmt::format("{}:{}", file, record.line), layout.names[k], field, options, mark);
    coordinates.resize(coordinates.size() - k);
    ++table.skipped_rows;
    return false;
  }
  return true;
}

}  // namespace

Table read_table(const Path& path, const TableOptions& options) {
  const std::string file = path.string();
  const std::string text = read_packed_text(path);
  if (text.find('\0') != std::string::npos) {
    throw InputError(file + ": is not a text file; save it as CSV");
  }
  const char delimiter = detect_delimiter(text, options.has_comments.value_or(true));
  RecordReader reader(text, delimiter, options.has_comments.value_or(true));
  TableLayout layout = find_layout(reader, file, options);
  const auto set_aside = [&](const std::string& name) -> std::optional<std::size_t> {
    if (name.empty()) return std::nullopt;
    TableOptions of_one = options;
    of_one.columns = {name};
    const std::size_t column = find_layout(reader, file, of_one).columns[0];
    layout.leave_out(column);
    return column;
  };
  const std::optional<std::size_t> species = set_aside(options.species);
  const std::optional<std::size_t> weights = set_aside(options.weights);
  const std::vector<std::string> coordinates = layout.names;
  // A weight is read as a further coordinate, under the same rules.
  if (weights) {
    layout.columns.push_back(*weights);
    layout.names.push_back(options.weights);
  }
  const char mark = options.decimal_mark
                        ? *options.decimal_mark
                        : detect_decimal_mark(text, delimiter, reader, layout, file);

  Table table{.points = {static_cast<int>(coordinates.size()), {}},
              .columns = coordinates,
              .doubts = layout.doubts};
  bool minds_comments = !options.has_comments;
  LastNumber last;
  for (Record record; reader.next(record);) {
    if (record.is_comment && minds_comments && may_be_named_row(record, layout, mark)) {
      minds_comments = false;
      table.doubts.push_back(fmt::format(
          "{}:{}: the row '#{}' is left out as a comment, but may be a point; {}", file,
          record.line, record.fields[0],
          options.keys.empty() ? "put its name in quotes, or remove it"
                               : "set " + options.key("comments") + " to true or false"));
    }
    if (!is_data(record, layout)) continue;
    if (record.fields.size() > layout.width) {
      throw InputError(
          fmt::format("{}:{}: has {} fields where the table has {}; look for a stray '{}'", file,
                      record.line, record.fields.size(), layout.width, delimiter));
    }
    if (!add_row(table, record, layout, options, mark, file)) continue;
    if (weights) {
      table.weights.push_back(table.points.coordinates.back());
      table.points.coordinates.pop_back();
    }
    if (species) table.species.add(field_of(record, *species));
    const std::string_view ending = field_of(record, std::ranges::max(layout.columns));
    last.add(ending);
    if (ending.data() + ending.size() == text.data() + text.size() && last.is_short())
      table.doubts.push_back(cut_number_doubt(fmt::format("{}:{}", file, record.line), ending));
  }
  return table;
}

}  // namespace kernos::io
