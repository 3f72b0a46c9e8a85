#include "kernos/deck/values.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "kernos/core/errors.hpp"
#include "kernos/core/spelling.hpp"

namespace kernos::deck {
namespace {

[[noreturn]] void refuse(std::string_view wanted, const toml::node& node) {
  throw InputError(fmt::format("must be {}, not {}", wanted, to_text(node)));
}

double number_in(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
  return node.value_or(0.0);
}

void check_number(const toml::node& node, Range range) {
  if (!node.is_number()) refuse(node.is_string() ? "a number, without quotes" : "a number", node);
  const double value = number_in(node);
  if (!std::isfinite(value)) refuse("a finite number", node);
  if (range == Range::positive && value <= 0) refuse("above 0", node);
  if (range == Range::not_negative && value < 0) refuse("0 or more", node);
}

// 1e6 is a fine count of steps, although TOML calls it a float.
void check_integer(const toml::node& node, Range range) {
  const double value = number_in(node);
  const bool is_whole = node.is_floating_point() && value == std::round(value);
  if (!node.is_integer() && !(is_whole && std::abs(value) < 0x1p62)) refuse("a whole number", node);
  check_number(node, range);
}

void check_text(const toml::node& node, const std::vector<std::string>& choices) {
  const std::string listed = fmt::format("one of \"{}\"", fmt::join(choices, "\", \""));
  if (!node.is_string()) refuse(choices.empty() ? "text in quotes" : listed, node);
  const std::string& text = node.as_string()->get();
  if (text.empty()) throw InputError("must not be empty");
  if (choices.empty() || std::ranges::count(choices, text) > 0) return;
  const auto guess = nearest_word(text, choices);
  throw InputError(fmt::format("must be {}, not {}{}", listed, to_text(node),
                               guess ? "; did you mean \"" + *guess + "\"?" : ""));
}

void check_formula(const toml::node& node, Range range, const Vocabulary& vocabulary) {
  if (node.is_number()) return check_number(node, range);
  if (!node.is_string()) refuse("a number or an expression in quotes", node);
  try {
    const Formula formula = compile_expression(node.as_string()->get(), vocabulary);
    if (formula.is_constant() && !std::isfinite(formula({}, 0)))
      throw InputError("it is not finite");
    if (formula.is_constant() && range == Range::positive && formula({}, 0) <= 0)
      throw InputError("it is not above 0");
    if (formula.is_constant() && range == Range::not_negative && formula({}, 0) < 0)
      throw InputError("it is below 0");
  } catch (const InputError& error) {
    throw InputError(fmt::format("= {:.300} cannot be used: {}", to_text(node), error.what()));
  }
}

void check_scalar(const toml::node& node, const Declaration& key, const Vocabulary& vocabulary) {
  switch (key.type) {
    case Type::boolean:
    case Type::booleans:
      if (!node.is_boolean()) refuse("true or false", node);
      return;
    case Type::integer:
    case Type::integers: return check_integer(node, key.range);
    case Type::formula:
    case Type::per_axis_formulas:
    case Type::formulas: return check_formula(node, key.range, vocabulary);
    case Type::texts:
      if (node.is_integer()) return check_integer(node, Range::positive);
      [[fallthrough]];
    case Type::text:
    case Type::path:
    case Type::file:
    case Type::files: return check_text(node, key.choices);
    default: return check_number(node, key.range);
  }
}

template <class Value>
std::vector<Value> convert_list(const toml::node& node) {
  if (!node.is_array()) return {convert<Value>(node)};
  std::vector<Value> values;
  for (const toml::node& entry : *node.as_array()) {
    const std::vector<Value> part = convert_list<Value>(entry);
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

}  // namespace

void check_value(const toml::node& node, const Declaration& key, const Vocabulary& vocabulary) {
  if (key.type == Type::direction && node.is_string()) return check_text(node, {"x", "y", "z"});
  if (key.type < Type::integers || (key.takes_one_value() && !node.is_array()))
    return check_scalar(node, key, vocabulary);
  if (!node.is_array() || node.as_array()->empty()) refuse("a list of values in [brackets]", node);
  for (const toml::node& entry : *node.as_array()) {
    const toml::array* const row = entry.as_array();
    if (key.type != Type::rows || !node.as_array()->is_homogeneous(toml::node_type::array)) {
      check_scalar(entry, key, vocabulary);
      continue;
    }
    if (row->size() != node.as_array()->size()) refuse("as many rows as each has numbers", node);
    for (const toml::node& number : *row) check_scalar(number, key, vocabulary);
  }
}

template <>
bool convert(const toml::node& node) {
  return node.value_or(false);
}

template <>
double convert(const toml::node& node) {
  return number_in(node);
}

template <>
std::int64_t convert(const toml::node& node) {
  return node.is_integer() ? node.as_integer()->get() : std::llround(number_in(node));
}

template <>
std::string convert(const toml::node& node) {
  return node.is_string() ? node.as_string()->get() : to_text(node);
}

template <>
std::vector<bool> convert(const toml::node& node) {
  return convert_list<bool>(node);
}

template <>
std::vector<double> convert(const toml::node& node) {
  if (!node.is_string()) return convert_list<double>(node);
  std::vector<double> direction(3);
  direction.at(node.as_string()->get()[0] - 'x') = 1;
  return direction;
}

template <>
std::vector<std::int64_t> convert(const toml::node& node) {
  return convert_list<std::int64_t>(node);
}

template <>
std::vector<std::string> convert(const toml::node& node) {
  return convert_list<std::string>(node);
}

std::vector<Formula> to_formulas(const toml::node& node, const Vocabulary& vocabulary) {
  if (node.is_string()) return {compile_expression(node.as_string()->get(), vocabulary)};
  if (!node.is_array()) return {number_in(node)};
  std::vector<Formula> formulas;
  for (const toml::node& entry : *node.as_array())
    formulas.push_back(to_formulas(entry, vocabulary)[0]);
  return formulas;
}

std::string to_text(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_floating_point()) return fmt::format("{}", number_in(node));
  if (node.is_string()) return '"' + node.as_string()->get() + '"';
  if (const auto* list = node.as_array()) {
    std::vector<std::string> entries;
    for (const toml::node& entry : *list) entries.push_back(to_text(entry));
    return fmt::format("[{}]", fmt::join(entries, ", "));
  }
  std::ostringstream text;
  node.visit([&](const auto& value) { text << value; });
  return text.str();
}

}  // namespace kernos::deck
