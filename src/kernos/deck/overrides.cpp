#include "kernos/deck/overrides.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "kernos/core/errors.hpp"

namespace kernos::deck {
namespace {

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

std::string entry_number(const toml::table& root, const std::string& list,
                         const std::string& name) {
  const toml::array* entries = root[list].as_array();
  for (std::size_t k = 0; entries != nullptr && k < entries->size(); ++k) {
    if (name == std::to_string(k) || root[list][k]["name"] == name) return std::to_string(k);
  }
  throw InputError(fmt::format(
      "--set: the deck has no {0} '{1}'; give an entry's name or its number from 0, or set the "
      "whole list, as in --set '{0}=[{{...}}]'",
      list, name));
}

// The shell takes quotes away, so text may come without them.
toml::table parse_value(const Declaration* key, const std::string& path, const std::string& text) {
  const bool is_text =
      key != nullptr && (key->is_text() || (key->type == Type::files && !text.starts_with("[\"") &&
                                            !text.starts_with("['")));
  const bool may_be_text =
      is_text ||
      (key != nullptr && (key->type == Type::formula || key->type == Type::direction ||
                          ((key->type == Type::texts || key->type == Type::per_axis_formulas) &&
                           !text.starts_with('['))));
  try {
    toml::table parsed = toml::parse("value = " + text, command_line_source);
    if (!is_text || parsed["value"].is_string()) return parsed;
  } catch (const toml::parse_error& error) {
    if (!may_be_text) {
      throw InputError(
          fmt::format("--set: '{}' is no TOML value for {}: {}", text, path, error.description()));
    }
  }
  std::ostringstream quoted;
  quoted << toml::table{{"value", text}};
  return toml::parse(quoted.str(), command_line_source);
}

}  // namespace

toml::table& parent_table(toml::table& root, const std::vector<std::string>& path) {
  toml::node* node = &root;
  for (std::size_t k = 0; k + 1 < path.size() && node != nullptr; ++k) {
    if (toml::array* list = node->as_array()) {
      node = list->get(std::strtoul(path[k].c_str(), nullptr, 10));
    } else if (toml::table* table = node->as_table()) {
      node = &table->emplace<toml::table>(path[k]).first->second;
    }
  }
  if (node == nullptr || !node->is_table()) {
    throw InputError(fmt::format("--set: cannot set {}, as '{}' is not a table in the deck",
                                 fmt::join(path, "."), path[0]));
  }
  return *node->as_table();
}

void apply_override(toml::table& root, const Schema& schema, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw InputError(
        fmt::format("--set {}: write KEY=VALUE, as in --set precision=single", assignment));
  }
  std::vector<std::string> parts = split_path(trimmed(assignment.substr(0, equals)));
  if (parts.size() > 1 && schema.is_list(parts[0]))
    parts[1] = entry_number(root, parts[0], parts[1]);
  const std::string path = fmt::format("{}", fmt::join(parts, "."));
  const Declaration* key = schema.find(path);
  if (key == nullptr && !schema.is_table(path))
    refuse_unknown_key(schema, command_line_source, path);

  const std::string text = trimmed(assignment.substr(equals + 1));
  const bool is_entry = parts.size() == 2 && schema.is_list(parts[0]);
  toml::array* const list = root[parts[0]].as_array();
  if (text.empty()) {
    is_entry ? void(list->erase(list->cbegin() + std::stol(parts[1])))
             : void(parent_table(root, parts).erase(parts.back()));
    return;
  }
  toml::table parsed = parse_value(key, path, text);
  // Moving keeps the value's source, which copying would drop.
  parsed.get("value")->visit([&](auto& value) {
    if (is_entry) {
      list->replace(list->cbegin() + std::stol(parts[1]), std::move(value));
    } else {
      parent_table(root, parts).insert_or_assign(parts.back(), std::move(value));
    }
  });
}

void refuse_unknown_key(const Schema& schema, std::string_view where, std::string_view path) {
  const auto nearest = schema.nearest(path);
  throw InputError(fmt::format("{}: unknown key '{}'; {}", where, path,
                               nearest ? "did you mean '" + *nearest + "'?" : "--keys lists them"));
}

}  // namespace kernos::deck
