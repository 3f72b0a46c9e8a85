// The keys that a deck may hold. Parsing, --set, --keys and the manual's tables all follow from
// their one declaration here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernos/core/formula.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::deck {

enum class Type {
  boolean,
  integer,
  number,
  text,
  path,
  file,  // a path, or from a program an array
  formula,
  integers,
  numbers,
  per_axis,     // one number for all axes, or one for each
  one_or_more,  // numbers, or one without brackets
  direction,    // "x", "y", "z" or a vector
  rows,         // numbers, or lists of them, which are run together
  booleans,     // or one without brackets
  formulas,
  per_axis_formulas,
  texts,  // or one without brackets
  files   // the same, or from a program an array
};

enum class Range { any, positive, not_negative };

struct Declaration {
  // A * stands for a face's name after "boundary", and otherwise for an entry of a list.
  std::string path;
  std::string meaning;
  std::string fallback{};  // the default, in TOML
  Range range = Range::any;
  std::vector<std::string> choices{};
  std::string variable{};  // of a formula, in place of x, y, z and t
  Type type = Type::number;
  bool takes_value = false;  // its formulas may use u

  bool is_text() const { return type == Type::text || type == Type::path || type == Type::file; }
  bool takes_array() const { return type == Type::file || type == Type::files; }
  bool takes_one_value() const {
    return type < Type::integers || type == Type::per_axis || type == Type::one_or_more ||
           type == Type::booleans || type == Type::per_axis_formulas || type >= Type::texts;
  }
};

// A handle on a declared key, which Deck turns into a Value.
template <class Value>
struct Key {
  std::string path;

  Key operator[](std::string_view entry) const {
    return {std::string(path).replace(path.find('*'), 1, entry)};
  }
  Key operator[](std::size_t entry) const { return (*this)[std::to_string(entry)]; }
};

class Schema {
 public:
  Key<bool> boolean(Declaration key) { return {add(std::move(key), Type::boolean)}; }
  Key<std::int64_t> integer(Declaration key) { return {add(std::move(key), Type::integer)}; }
  Key<double> number(Declaration key) { return {add(std::move(key), Type::number)}; }
  Key<std::string> text(Declaration key) { return {add(std::move(key), Type::text)}; }
  Key<std::string> path(Declaration key) { return {add(std::move(key), Type::path)}; }
  Key<io::Input> file(Declaration key) { return {add(std::move(key), Type::file)}; }
  Key<std::vector<io::Input>> files(Declaration key) { return {add(std::move(key), Type::files)}; }
  Key<Formula> formula(Declaration key) { return {add(std::move(key), Type::formula)}; }
  Key<std::vector<std::int64_t>> integers(Declaration key) {
    return {add(std::move(key), Type::integers)};
  }
  Key<std::vector<double>> numbers(Declaration key, Type type = Type::numbers) {
    return {add(std::move(key), type)};
  }
  Key<std::vector<bool>> booleans(Declaration key) { return {add(std::move(key), Type::booleans)}; }
  Key<std::vector<Formula>> formulas(Declaration key) {
    return {add(std::move(key), Type::formulas)};
  }
  Key<std::vector<Formula>> formula_per_axis(Declaration key) {
    return {add(std::move(key), Type::per_axis_formulas)};
  }
  // A material's property, which may depend on the value u.
  Key<Formula> law(Declaration key) {
    key.takes_value = true;
    return formula(std::move(key));
  }
  Key<std::vector<Formula>> law_per_axis(Declaration key) {
    key.takes_value = true;
    return formula_per_axis(std::move(key));
  }
  Key<std::vector<std::string>> texts(Declaration key) {
    return {add(std::move(key), Type::texts)};
  }

  // These take a path as it stands in a deck, such as "probe.0.at".
  const Declaration* find(std::string_view path) const;
  bool is_table(std::string_view path) const;
  bool is_list(std::string_view path) const;
  std::optional<std::string> nearest(std::string_view path) const;

  // Every key with its type, default and meaning, as a Markdown table. A table's keys stand
  // together.
  std::string describe() const;

 private:
  std::string add(Declaration key, Type type);

  std::vector<Declaration> declarations_;
};

std::vector<std::string> split_path(std::string_view path);
bool is_index(const std::string& part);

}  // namespace kernos::deck
