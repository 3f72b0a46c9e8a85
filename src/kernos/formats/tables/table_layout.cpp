#include "kernos/formats/tables/table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "kernos/core/errors.hpp"
#include "kernos/core/spelling.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

using Columns = std::vector<std::size_t>;
using Names = std::vector<std::string>;

bool is_word(std::string_view field) {
  return !is_missing(field) && !looks_like_number(field) && !is_run_of_numbers(field);
}
bool is_value(std::string_view field) { return !is_missing(field) && looks_like_number(field); }

// Those with more numbers than words. Lines without any number, such as titles, have no say.
Columns numeric_columns(const std::vector<Record>& sample) {
  std::map<std::size_t, int> votes;
  for (const Record& record : sample) {
    if (record.is_comment || std::ranges::none_of(record.fields, is_value)) continue;
    for (std::size_t column = 0; column < record.fields.size(); ++column) {
      if (is_value(record.fields[column])) votes[column] += 2;
      if (is_word(record.fields[column])) --votes[column];
    }
  }
  Columns columns;
  for (const auto& [column, count] : votes) {
    if (count > 0) columns.push_back(column);
  }
  return columns;
}

std::size_t count_in(const Record& record, const Columns& columns, bool (*test)(std::string_view)) {
  return std::ranges::count_if(columns, [&](std::size_t k) { return test(field_of(record, k)); });
}

// "X (mm)" and "x [mm]" both name x.
std::string bare_name(std::string_view name) {
  return lower_case(trim(name.substr(0, name.find_first_of("(["))));
}

std::optional<std::size_t> column_named(const Names& header, const std::string& name,
                                        const std::string& file) {
  for (const bool exactly : {true, false}) {
    const auto matches = [&](const std::string& given) {
      return exactly ? given == name : bare_name(given) == lower_case(name);
    };
    const auto count = std::ranges::count_if(header, matches);
    if (count == 1) return std::ranges::find_if(header, matches) - header.begin();
    if (count > 1) {
      throw InputError(
          fmt::format("{}: {} columns are named '{}'; give points.columns as numbers from 1", file,
                      count, name));
    }
  }
  return std::nullopt;
}

Columns choose_wanted(const Names& header, const Names& wanted, const std::string& file) {
  Columns columns;
  for (const std::string& name : wanted) {
    if (const auto column = column_named(header, name, file)) {
      columns.push_back(*column);
    } else if (const double number = parse_number(name).value_or(0);
               number >= 1 && number <= static_cast<double>(header.size())) {
      columns.push_back(static_cast<std::size_t>(number) - 1);
    } else {
      const auto guess = nearest_word(name, header);
      throw InputError(fmt::format("{}: the deck names the column '{}', but the columns are {}{}",
                                   file, name, fmt::join(header, ", "),
                                   guess ? "; did you mean '" + *guess + "'?" : ""));
    }
  }
  return columns;
}

// Whether the column holds 0, 1, 2 ... or 1, 2, 3 ...
bool counts_rows(std::span<const Record> rows, std::size_t column) {
  std::optional<double> last;
  for (const Record& row : rows) {
    if (row.is_comment) continue;
    const std::string_view field = field_of(row, column);
    const double value =
        field.find_first_of(".,") == std::string_view::npos ? parse_number(field).value_or(-1) : -1;
    if (last ? value != *last + 1 : value != 0 && value != 1) return false;
    last = value;
  }
  return true;
}

// The usual ones, if they are there.
Columns spatial_columns(const Names& header, const TableOptions& options, const std::string& file) {
  Columns spatial;
  for (const std::string& axis : options.usual_columns) {
    if (const auto column = column_named(header, axis, file)) spatial.push_back(*column);
  }
  if (spatial.size() < 2) return {};
  for (std::size_t column = 0; options.also && column < header.size(); ++column) {
    if (options.also(header[column])) spatial.push_back(column);
  }
  return spatial;
}

// pandas and R call a row counter so once they have read it back.
bool names_a_counter(const Names& header, std::size_t column) {
  const std::string name = bare_name(header[column]);
  return name == "id" || name == "index" || name.starts_with("unnamed: 0") ||
         (column == 0 && (name.empty() || name == "...1"));
}

// The line above the first row with the most words over the numbers: the last of those, unless an
// earlier one has the wanted name, as when a line of units follows it.
const Record* find_header(std::span<const Record> above, const Record* first_row,
                          const Columns& numeric, const std::string& wanted) {
  const Record* header = nullptr;
  const auto merit = [&](const Record& record) {
    return std::pair(count_in(record, numeric, is_word),
                     std::ranges::count(record.fields, wanted, bare_name) > 0);
  };
  for (const Record& record : above) {
    const bool fits = 2 * merit(record).first > numeric.size() &&
                      count_in(record, numeric, is_value) == 0 &&
                      (!record.is_comment || first_row == nullptr ||
                       record.fields.size() == first_row->fields.size());
    if (fits && (header == nullptr || merit(record) >= merit(*header))) header = &record;
  }
  return header;
}

// R gives its row names no heading, not even an empty one.
void head_row_names(std::vector<Record>& sample) {
  if (sample.size() < 2 || sample[0].is_comment) return;
  const std::span<const Record> rows = std::span(sample).subspan(1);
  const auto has_name = [&](const Record& row) {
    return row.fields.size() == sample[0].fields.size() + 1 &&
           (row.is_quoted || is_word(row.fields[0]));
  };
  const bool is_short = std::ranges::all_of(sample[0].fields, is_word) &&
                        sample[0].fields.size() + 1 == rows[0].fields.size();
  if (is_short && ((sample[0].is_quoted && std::ranges::all_of(rows, has_name)) ||
                   (rows.size() > 1 && counts_rows(rows, 0))))
    sample[0].fields.insert(sample[0].fields.begin(), "");
}

// pandas heads columns that have no names with 0, 1, 2 ..., which could also be a point. It is none
// if it lacks the index's field, or if every other row is written with decimals.
bool has_numbered_header(std::span<const Record> rows, const TableOptions& options,
                         const std::string& file, Names& doubts) {
  const std::vector<std::string_view>& fields = rows[0].fields;
  const std::size_t first = fields[0].empty() ? 1 : 0;
  bool counts = fields.size() > first + 1 && rows.size() > 1;
  for (std::size_t k = first; k < fields.size(); ++k)
    counts = counts && fields[k] == std::to_string(k - first);
  if (options.has_header || !counts) return options.has_header.value_or(false);
  const auto has_decimals = [](const Record& row) {
    return std::ranges::all_of(row.fields, [](std::string_view field) {
      return field.find_first_of(".,e") != std::string_view::npos;
    });
  };
  if (first == 1 || (fields.size() > 2 && std::ranges::all_of(rows.subspan(1), has_decimals)))
    return true;
  doubts.push_back(fmt::format(
      "{}:{}: the row {} is taken for a point, but may be the header that pandas writes; {}", file,
      rows[0].line, fmt::join(fields, ", "),
      options.keys.empty() ? "name the columns in a header"
                           : "set " + options.key("header") + " to true or false"));
  return false;
}

}  // namespace

void TableLayout::leave_out(std::size_t column) {
  const auto place = std::ranges::find(columns, column) - columns.begin();
  if (place == std::ssize(columns) || columns.size() == 1) return;
  columns.erase(columns.begin() + place);
  names.erase(names.begin() + place);
}

bool is_missing(std::string_view field) {
  constexpr std::array words{"", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-", "?"};
  return field.size() <= 4 && std::ranges::count(words, lower_case(field)) > 0;
}

TableLayout find_layout(RecordReader reader, const std::string& file, const TableOptions& options) {
  const Names& wanted = options.columns;
  std::vector<Record> sample;
  for (Record record; sample.size() < 1000 && reader.next(record);) sample.push_back(record);
  head_row_names(sample);
  Columns numeric = numeric_columns(sample);
  if (numeric.empty()) {
    const bool has_hashes =
        std::ranges::count(sample, true, &Record::is_comment) > 1 && !options.keys.empty();
    throw InputError(
        file + ": holds no numbers; it should be a table of points" +
        (has_hashes ? ". If # begins its rows, set " + options.key("comments") + " = false" : ""));
  }

  auto first_row = std::ranges::find_if(sample, [&](const Record& record) {
    return !record.is_comment && 2 * count_in(record, numeric, is_value) > numeric.size();
  });
  TableLayout layout;
  const Record* header =
      find_header({sample.begin(), first_row}, first_row == sample.end() ? nullptr : &*first_row,
                  numeric, lower_case((wanted.empty() ? options.usual_columns : wanted)[0]));
  if (header == nullptr && first_row != sample.end() &&
      has_numbered_header({first_row, sample.end()}, options, file, layout.doubts)) {
    header = &*first_row++;
  }

  // Data start at the first line below the header that is not made of words alone.
  const auto start = std::find_if(sample.begin(), first_row, [&](const Record& record) {
    const bool only_words = std::ranges::all_of(
        record.fields, [](std::string_view field) { return field.empty() || is_word(field); });
    return !record.is_comment && !only_words && (header == nullptr || record.line > header->line);
  });
  if (start == sample.end()) throw InputError(file + ": no row is complete");
  layout.first_line = start->line;
  layout.width = (header != nullptr ? *header : (first_row == sample.end() ? *start : *first_row))
                     .fields.size();
  Names names;
  for (std::size_t column = 0; column < layout.width; ++column) {
    // Numbers are kept for choosing columns, which counts from 1.
    const bool is_named = header != nullptr && !parse_number(header->fields[column]);
    names.push_back(is_named ? std::string(header->fields[column]) : std::to_string(column + 1));
  }
  layout.columns =
      wanted.empty() ? spatial_columns(names, options, file) : choose_wanted(names, wanted, file);
  if (layout.columns.empty()) {
    std::erase_if(numeric, [&](std::size_t column) {
      return column >= layout.width || names_a_counter(names, column);
    });
    layout.columns = numeric;
    // Three rows can be in a line by chance.
    if (options.has_counter && numeric.size() > 1 && numeric[0] == 0 && sample.end() - start > 3 &&
        counts_rows({start, sample.end()}, 0)) {
      layout.doubts.push_back(
          fmt::format("{}: column {} is taken for a coordinate, but looks like a count of the "
                      "rows; choose with {}",
                      file, names[0], options.key("columns")));
    }
  }
  if (layout.columns.empty())
    throw InputError(file + ": no column holds coordinates; set " + options.key("columns"));
  for (const std::size_t column : layout.columns) layout.names.push_back(names[column]);
  return layout;
}

}  // namespace kernos::io
