#include "kernos/output/history.hpp"

#include <fmt/format.h>

#include <cmath>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {

History::History(const Path& path, const std::vector<Column>& columns, std::int64_t last_step)
    : path_(path) {
  std::string text = "step";
  for (const Column& column : columns) text.append(",").append(csv_text(column.name));
  text += '\n';

  std::ifstream earlier(path, std::ios::binary);
  earlier.seekg(std::ssize(text));
  // A row that a crash cut short has no line end.
  for (std::string row; std::getline(earlier, row) && !earlier.eof();) {
    const std::int64_t step = std::strtoll(row.c_str(), nullptr, 10);
    if (step > last_step) break;
    last_step_ = step;
    text += row + '\n';
  }
  replace_text(path, text);
  file_.open(path, std::ios::binary | std::ios::app);
}

void History::add(std::int64_t step, const std::vector<Column>& columns) {
  if (step <= last_step_) return;
  last_step_ = step;
  std::string row = std::to_string(step);
  for (const Column& column : columns) {
    const std::optional<double>& value = column.value;
    row += value && std::isfinite(*value) ? fmt::format(",{}", *value) : ",";
  }
  file_ << row << '\n' << std::flush;
  check_written(file_, path_);
}

std::map<std::string, std::vector<double>> read_history(const Path& path) {
  std::ifstream file = open_input(path);
  std::vector<std::string> headings(1);
  bool is_quoted = false;
  for (char letter = 0; file.get(letter) && (is_quoted || letter != '\n');) {
    if (letter == '"') is_quoted = !is_quoted;
    letter == ',' && !is_quoted ? void(headings.emplace_back()) : headings.back().push_back(letter);
  }
  std::map<std::string, std::vector<double>> columns;
  for (std::string field; file.peek() != EOF;) {
    for (const std::string& heading : headings) {
      std::getline(file, field, &heading == &headings.back() ? '\n' : ',');
      columns[heading].push_back(parse_number(field).value_or(std::nan("")));
    }
  }
  return columns;
}

std::string csv_text(std::string_view text) {
  std::string safe = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) safe.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\n\r") == std::string_view::npos ? safe : '"' + safe + '"';
}

}  // namespace kernos::io
