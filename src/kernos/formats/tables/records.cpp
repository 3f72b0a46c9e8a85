#include "kernos/formats/tables/records.hpp"

#include <algorithm>
#include <array>

#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

// A spreadsheet's error values start with # too, and must not take their row with them.
bool starts_comment(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return line.starts_with(error); });
}

}  // namespace

bool RecordReader::next(Record& record) {
  record.fields.clear();
  while (record.fields.empty() && !rest_.empty()) {
    record.line = line_;
    skip_blanks();
    record.is_comment = has_comments_ && starts_comment(rest_);
    record.is_quoted = rest_.starts_with('"');
    if (record.is_comment) rest_.remove_prefix(1);
    for (bool more = true; more;) {
      record.fields.push_back(take_field());
      more = !rest_.empty() && rest_.front() != '\n';
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    ++line_;
    while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
  }
  return !record.fields.empty();
}

void RecordReader::skip_blanks() {
  const std::size_t blanks = rest_.find_first_not_of(delimiter_ == '\t' ? " " : " \t");
  rest_.remove_prefix(std::min(blanks, rest_.size()));
}

std::string_view RecordReader::take_field() {
  skip_blanks();
  const auto is_end = [&](char letter) {
    return letter == delimiter_ || letter == '\n' || (delimiter_ == ' ' && letter == '\t');
  };
  // Within quotes, "" stands for one. A quote that does not close at a field's end is plain text.
  std::size_t close = rest_.starts_with('"') ? rest_.find('"', 1) : std::string_view::npos;
  while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
    close = rest_.find('"', close + 2);
  }
  if (close != std::string_view::npos) {
    const auto* end = std::find_if(rest_.begin() + close, rest_.end(), is_end);
    if (trim({rest_.begin() + close + 1, end}).empty()) {
      const std::string_view field = rest_.substr(1, close - 1);
      line_ += std::ranges::count(field, '\n');
      rest_ = {end, rest_.end()};
      return trim(field);
    }
  }
  const std::string_view field(rest_.begin(), std::ranges::find_if(rest_, is_end));
  rest_.remove_prefix(field.size());
  return trim(field);
}

bool looks_like_number(std::string_view field) {
  return parse_number(field) || (!field.ends_with(',') && parse_number(field, ','));
}

bool is_run_of_numbers(std::string_view field) {
  std::vector<std::string_view> words;
  split_words(field, words);
  return words.size() > 1 && std::ranges::all_of(words, looks_like_number);
}

char detect_delimiter(std::string_view text, bool has_comments) {
  char best = ',';
  std::size_t best_score = 0;
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    RecordReader reader(text, delimiter, has_comments);
    Record record;
    std::size_t score = 0;
    bool mixes_blanks = false;
    for (int count = 0; count < 200 && reader.next(record); ++count) {
      if (record.is_comment) continue;
      mixes_blanks = mixes_blanks || std::ranges::any_of(record.fields, is_run_of_numbers);
      // Alone on its line, "1,2" is two numbers.
      if (record.fields.size() == 1 && delimiter != ',') continue;
      for (const std::string_view field : record.fields) {
        if (looks_like_number(field)) score += field.size();
      }
    }
    if (delimiter == '\t' && mixes_blanks) continue;
    // Blanks also split the words of a title or of text columns, so they must win clearly.
    if (score > (delimiter == ' ' ? 2 * best_score : best_score)) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

}  // namespace kernos::io
