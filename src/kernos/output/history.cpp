#include "kernos/output/history.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {

History::History(std::optional<Path> path, const std::vector<Column>& columns,
                 std::int64_t last_step)
    : path_(std::move(path)) {
  std::string text = "step";
  for (const Column& column : columns) {
    names_.push_back(column.name);
    text.append(",").append(csv_text(column.name));
  }
  text += '\n';
  heading_size_ = std::ssize(text);
  if (!path_) return;

  std::ifstream earlier(*path_, std::ios::binary);
  earlier.seekg(heading_size_);
  // A row that a crash cut short has no line end.
  for (std::string row; std::getline(earlier, row) && !earlier.eof();) {
    const std::int64_t step = std::strtoll(row.c_str(), nullptr, 10);
    if (step > last_step) break;
    last_step_ = step;
    text += row + '\n';
  }
  replace_text(*path_, text);
  file_.open(*path_, std::ios::binary | std::ios::app);
}

void History::add(std::int64_t step, const std::vector<Column>& columns) {
  if (step <= last_step_) return;
  last_step_ = step;
  std::string row = std::to_string(step);
  for (const Column& column : columns) {
    const std::optional<double>& value = column.value;
    row += value && std::isfinite(*value) ? fmt::format(",{}", *value) : ",";
  }
  if (!path_) return void(text_.append(row).append("\n"));
  file_ << row << '\n' << std::flush;
  check_written(file_, *path_);
}

void History::sync() const {
  if (path_) sync_file(*path_);
}

History::Table History::read() const {
  std::ifstream file;
  if (path_) (file = open_input(*path_)).seekg(heading_size_);
  std::istringstream text(text_);
  std::istream& rows = path_ ? static_cast<std::istream&>(file) : text;
  std::vector<std::vector<double>> columns(names_.size());
  for (std::string field; rows.peek() != EOF;) {
    for (std::vector<double>& column : columns) {
      std::getline(rows, field, &column == &columns.back() ? '\n' : ',');
      column.push_back(parse_number(field).value_or(std::nan("")));
    }
  }
  Table table;
  for (std::size_t k = 0; k < names_.size(); ++k) table.emplace(names_[k], std::move(columns[k]));
  return table;
}

std::string csv_text(std::string_view text) {
  std::string safe = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) safe.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\n\r") == std::string_view::npos ? safe : '"' + safe + '"';
}

}  // namespace kernos::io
