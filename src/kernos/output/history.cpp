#include "kernos/output/history.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <span>
#include <sstream>
#include <utility>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {

namespace {

// As they are written, in quotes where they need them.
std::vector<std::string> read_heading(std::istream& file) {
  std::vector<std::string> names(1);
  bool is_quoted = false;
  for (char letter = 0; file.get(letter);) {
    if (letter == '\n' && !is_quoted)
      return names[0] == "step" ? names : std::vector<std::string>{};
    is_quoted = is_quoted != (letter == '"');
    letter == ',' && !is_quoted ? void(names.emplace_back()) : names.back().push_back(letter);
  }
  return {};
}

}  // namespace

History::History(std::optional<Path> path, const std::vector<Column>& columns,
                 std::int64_t first_step)
    : path_(std::move(path)) {
  std::ifstream earlier(path_.value_or(""), std::ios::binary);
  std::vector<std::string> heading = read_heading(earlier);
  const std::size_t known = heading.size();
  heading_size_ = known > 0 ? std::int64_t{earlier.tellg()} : 0;
  if (heading.empty()) heading = {"step"};
  names_ = heading;
  std::multimap<std::string, std::size_t> unclaimed;
  for (std::size_t k = 1; k < known; ++k) unclaimed.emplace(heading[k], k);
  for (const Column& column : columns) {
    const auto found = unclaimed.lower_bound(csv_text(column.name));
    const bool is_new = found == unclaimed.end() || found->first != csv_text(column.name);
    places_.push_back(is_new ? heading.size() : found->second);
    is_new ? heading.push_back(csv_text(column.name)) : void(unclaimed.erase(found));
    names_.resize(heading.size());
    names_[places_.back()] = column.name;
  }
  if (!path_) return;
  const std::int64_t last_kept =
      heading.size() > known ? first_step : std::numeric_limits<std::int64_t>::max();
  rewrite(fmt::format("{}\n", fmt::join(heading, ",")), known > 0 ? last_kept : -1,
          std::string(heading.size() - known, ','));
}

void History::rewrite(const std::string& heading, std::int64_t last_step,
                      const std::string& padding) {
  const Path path = path_.value_or("");
  std::ifstream earlier(path, std::ios::binary);
  earlier.seekg(std::exchange(heading_size_, std::ssize(heading)));
  std::string text = heading;
  // A row that a crash cut short has no line end.
  for (std::string row; std::getline(earlier, row) && !earlier.eof();) {
    const std::int64_t step = std::strtoll(row.c_str(), nullptr, 10);
    if (step > last_step) break;
    last_step_ = step;
    text.append(row).append(padding).append("\n");
  }
  replace_text(path, text);
  file_ = std::ofstream(path, std::ios::binary | std::ios::app);
  reader_ = open_input(path);
}

void History::add(std::int64_t step, const std::vector<Column>& columns) {
  if (step <= last_step_) return;
  last_step_ = step;
  std::vector<double> values(names_.size(), std::nan(""));
  for (std::size_t k = 0; k < columns.size(); ++k)
    values[places_[k]] = columns[k].value.value_or(std::nan(""));
  std::string row = std::to_string(step);
  for (const double value : std::span(values).subspan(1)) {
    row += ',';
    if (std::isfinite(value)) fmt::format_to(std::back_inserter(row), "{}", value);
  }
  if (!path_) return void(text_.append(row).append("\n"));
  file_ << row << '\n' << std::flush;
  check_written(file_, *path_);
}

void History::end_at(std::int64_t step) {
  if (!path_ || last_step_ <= step) return;
  std::ifstream file = open_input(*path_);
  const std::vector<unsigned char> heading = read_bytes(file, heading_size_);
  rewrite({heading.begin(), heading.end()}, step, "");
}

void History::sync() const {
  if (path_) sync_file(*path_);
}

History::Table History::read() const {
  reader_.clear();
  reader_.seekg(heading_size_);
  std::istringstream text(text_);
  std::istream& rows = path_ ? static_cast<std::istream&>(reader_) : text;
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
