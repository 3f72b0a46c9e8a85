#include "kernos/deck/tree_text.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <sstream>

#include "kernos/core/errors.hpp"
#include "kernos/deck/deck.hpp"

namespace kernos::deck {
namespace {

std::string number_text(double value) {
  std::ostringstream text;
  text << toml::value(value);
  return text.str();
}

// An array has only numbers, so they become whatever the key takes.
std::string array_entry(double value, Type type) {
  if ((type == Type::boolean || type == Type::booleans) && (value == 0 || value == 1))
    return value == 0 ? "false" : "true";
  return type == Type::texts ? fmt::format("{}", value) : number_text(value);
}

std::string bracketed(const std::vector<std::string>& entries) {
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

std::string TreeText::document(const Tree& root) {
  if (root.kind() != Tree::Kind::table && root.kind() != Tree::Kind::null)
    throw InputError("a deck must be a table of keys");
  return fmt::format("{}", fmt::join(entries_at("", root), "\n"));
}

std::string TreeText::assignment(const std::string& key, const Tree& value) {
  // An entry may go by its name here, but the schema knows only numbers.
  std::vector<std::string> parts = split_path(key);
  if (parts.size() > 1 && schema_.is_list(parts[0])) parts[1] = "0";
  const std::string path = fmt::format("{}", fmt::join(parts, "."));
  return key + "=" + (value.kind() == Tree::Kind::null ? "" : value_at(path, value));
}

std::string TreeText::value_at(const std::string& path, const Tree& value) {
  const Declaration* const key = schema_.find(path);
  switch (value.kind()) {
    case Tree::Kind::null: throw InputError(path + " is null; give it a value");
    case Tree::Kind::text: return deck::quoted(value.text());
    case Tree::Kind::array: return array_at(path, value.array());
    case Tree::Kind::list: return bracketed(entries_at(path + ".", value));
    case Tree::Kind::table:
      return fmt::format("{{{}}}", fmt::join(entries_at(path + ".", value), ", "));
    default: break;
  }
  // --set would take it for text that the shell has stripped of its quotes.
  if (key != nullptr && (key->is_text() || key->type == Type::files))
    throw InputError(fmt::format("{} must be text, not {}", path, value.json()));
  return value.kind() == Tree::Kind::number ? number_text(value.number()) : value.json();
}

std::string TreeText::array_at(const std::string& path, const HostArray& array) {
  constexpr std::int64_t most_numbers = 10'000;
  const Declaration* const key = schema_.find(path);
  const Shape& shape = array.shape();
  // An unknown key is refused later, with the nearest known one.
  if (key == nullptr || key->takes_array()) {
    const std::string name =
        fmt::format("array {} ({})", arrays_.size() + 1, fmt::join(shape, " x "));
    arrays_.emplace(name, array);
    return deck::quoted(name);
  }
  if (key->is_text() || shape.size() > 2 || size_of(shape) > most_numbers)
    throw InputError(fmt::format("{} takes no array of the shape ({}); it is {}", path,
                                 fmt::join(shape, ", "), key->meaning));
  std::vector<std::string> entries;
  for (const double value : array.values()) entries.push_back(array_entry(value, key->type));
  if (entries.size() == 1 && key->takes_one_value()) return entries[0];
  if (shape.size() < 2) return bracketed(entries);
  std::vector<std::string> rows;
  for (auto row = entries.begin(); row != entries.end(); row += shape[1])
    rows.push_back(bracketed({row, row + shape[1]}));
  return bracketed(rows);
}

// A table's null entries are left out.
std::vector<std::string> TreeText::entries_at(const std::string& prefix, const Tree& holder) {
  std::vector<std::string> texts;
  for (std::size_t k = 0; k < holder.entries().size(); ++k) {
    const Tree& entry = holder.entries()[k];
    if (holder.kind() == Tree::Kind::list) {
      texts.push_back(value_at(prefix + std::to_string(k), entry));
    } else if (const std::string& name = holder.names()[k]; entry.kind() != Tree::Kind::null) {
      texts.push_back(fmt::format("{} = {}", deck::quoted(name), value_at(prefix + name, entry)));
    }
  }
  return texts;
}

}  // namespace kernos::deck
