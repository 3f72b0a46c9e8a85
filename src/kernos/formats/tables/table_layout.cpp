#include "kernos/formats/tables/table_layout.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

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

// x, y and z if they are there, and otherwise all numbers but row counters.
Columns choose_by_default(const Names& header, Columns numeric, const Names& also,
                          const std::string& file) {
  Columns spatial;
  for (const char* axis : {"x", "y", "z"}) {
    if (const auto column = column_named(header, axis, file)) spatial.push_back(*column);
  }
  if (spatial.size() >= 2) {
    for (const std::string& name : also) {
      if (const auto column = column_named(header, name, file)) spatial.push_back(*column);
    }
    return spatial;
  }
  std::erase_if(numeric, [&](std::size_t column) {
    const std::string name = bare_name(header[column]);
    return name == "id" || name == "index" || (column == 0 && name.empty());
  });
  return numeric;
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

TableLayout find_layout(RecordReader reader, const std::string& file, const Names& wanted,
                        const Names& also) {
  std::vector<Record> sample;
  for (Record record; sample.size() < 1000 && reader.next(record);) sample.push_back(record);
  const Columns numeric = numeric_columns(sample);
  if (numeric.empty())
    throw InputError(file + ": holds no numbers; it should be a table of points");

  const auto first_row = std::ranges::find_if(sample, [&](const Record& record) {
    return !record.is_comment && 2 * count_in(record, numeric, is_value) > numeric.size();
  });
  // The header is the line above with the most words over the numbers: the last of those, unless
  // an earlier one has the wanted names, as when a line of units follows it.
  const Record* header = nullptr;
  const auto merit = [&](const Record& record) {
    const auto names_first = [&](std::string_view field) {
      return bare_name(field) == (wanted.empty() ? "x" : lower_case(wanted[0]));
    };
    return std::pair(count_in(record, numeric, is_word),
                     std::ranges::any_of(record.fields, names_first));
  };
  for (auto record = sample.begin(); record != first_row; ++record) {
    const bool fits = 2 * merit(*record).first > numeric.size() &&
                      count_in(*record, numeric, is_value) == 0 &&
                      (!record->is_comment || first_row == sample.end() ||
                       record->fields.size() == first_row->fields.size());
    if (fits && (header == nullptr || merit(*record) >= merit(*header))) header = &*record;
  }

  // Data start at the first line below the header that is not made of words alone.
  const auto start = std::find_if(sample.begin(), first_row, [&](const Record& record) {
    const bool only_words = std::ranges::all_of(
        record.fields, [](std::string_view field) { return field.empty() || is_word(field); });
    return !record.is_comment && !only_words && (header == nullptr || record.line > header->line);
  });
  if (start == sample.end()) throw InputError(file + ": no row is complete");

  TableLayout layout{start->line, header != nullptr ? header->fields.size() : 0, {}, {}};
  if (header == nullptr)
    layout.width = (first_row == sample.end() ? start : first_row)->fields.size();
  Names names;
  for (std::size_t column = 0; column < layout.width; ++column) {
    names.push_back(header != nullptr ? std::string(header->fields[column])
                                      : std::to_string(column + 1));
  }
  Columns named = numeric;
  std::erase_if(named, [&](std::size_t column) { return column >= layout.width; });
  layout.columns = wanted.empty() ? choose_by_default(names, named, also, file)
                                  : choose_wanted(names, wanted, file);
  if (layout.columns.empty())
    throw InputError(file + ": no column holds coordinates; set points.columns");
  for (const std::size_t column : layout.columns) layout.names.push_back(names[column]);
  return layout;
}

}  // namespace kernos::io
