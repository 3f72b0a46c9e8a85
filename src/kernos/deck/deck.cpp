#include "kernos/deck/deck.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "kernos/core/errors.hpp"
#include "kernos/deck/limits.hpp"
#include "kernos/deck/overrides.hpp"
#include "kernos/deck/tree_text.hpp"
#include "kernos/deck/values.hpp"

namespace kernos::deck {
namespace {

using Leaves = std::map<std::string, const toml::node*>;

std::string joined(const std::string& path, std::string_view part) {
  return (path.empty() ? "" : path + ".") + std::string(part);
}

// Calls visit(path, child) for what a table or a list holds.
template <class Visit>
void visit_children(const toml::node& node, const std::string& path, const Visit& visit) {
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, child] : *table) {
      const bool has_dot = key.str().find('.') != std::string_view::npos;
      visit(joined(path, has_dot ? fmt::format("\"{}\"", key.str()) : key.str()), child);
    }
  } else if (const toml::array* list = node.as_array()) {
    for (std::size_t k = 0; k < list->size(); ++k)
      visit(joined(path, std::to_string(k)), (*list)[k]);
  }
}

void collect_leaves(const toml::node& node, const std::string& path, Leaves& leaves) {
  if (node.is_table() ||
      (node.is_array() && (node.as_array()->empty() || node.is_array_of_tables()))) {
    visit_children(node, path, [&](const std::string& child_path, const toml::node& child) {
      collect_leaves(child, child_path, leaves);
    });
  } else {
    leaves[path] = &node;
  }
}

Leaves leaves_of(const toml::table& root) {
  Leaves leaves;
  collect_leaves(root, "", leaves);
  return leaves;
}

// Both values of each key that differs, with an empty one where it is not set.
std::map<std::string, std::array<std::string, 2>> differences(const toml::table& root,
                                                              const std::string& other) {
  const toml::table other_root = toml::parse(other);
  std::map<std::string, std::array<std::string, 2>> values;
  for (const auto& [path, node] : leaves_of(root)) values[path][0] = to_text(*node);
  for (const auto& [path, node] : leaves_of(other_root)) values[path][1] = to_text(*node);
  std::erase_if(values, [](const auto& entry) { return entry.second[0] == entry.second[1]; });
  return values;
}

bool lies_in(const std::string& table, const std::string& path) {
  return path == table || path.starts_with(table + ".");
}

bool is_from_command_line(const toml::node& node) {
  return node.source().path && *node.source().path == command_line_source;
}

}  // namespace

std::string quoted(const std::string& text) {
  std::ostringstream stream;
  // On one line and with escapes, which suits any text in any place.
  stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return stream.str();
}

struct Deck::Contents {
  const Schema& schema;
  std::filesystem::path file;
  bool is_implied;
  bool has_lines;  // that the user has seen
  NamedArrays arrays{};
  toml::table root{};
  std::set<std::string> read{};
  std::multimap<std::string, std::filesystem::path> files{};
  std::vector<std::string> warnings{};
  Vocabulary vocabulary{};

  Vocabulary vocabulary_of(const Declaration& key) const {
    if (!key.variable.empty()) return {key.variable};
    return {{}, vocabulary.waveforms, key.takes_value && !vocabulary.waveforms.contains("u")};
  }

  const toml::node* node_at(const std::string& path) const {
    const toml::node* node = &root;
    for (const std::string& part : split_path(path)) {
      if (node == nullptr || node->is_value()) return nullptr;
      node = node->is_table() ? node->as_table()->get(part)
                              : node->as_array()->get(std::strtoul(part.c_str(), nullptr, 10));
    }
    return node;
  }

  std::filesystem::path path_in(const toml::node& node, const std::string& text) const {
    return is_from_command_line(node) || is_implied ? std::filesystem::path(text)
                                                    : file.parent_path() / text;
  }

  io::Input input_in(const std::string& key, const std::string& text) {
    const auto array = arrays.find(text);
    if (array != arrays.end()) return {array->first, array->second};
    return files.emplace(key, path_in(*node_at(key), text))->second;
  }

  std::string location(const toml::node& node) const {
    if (is_from_command_line(node)) return std::string(command_line_source);
    if (!node.source().path || !has_lines) return file.string();
    return fmt::format("{}:{}", file.string(), node.source().begin.line);
  }

  // Of the key, or else of the closest table that would hold it.
  std::string location(std::string path) const {
    while (node_at(path) == nullptr || !node_at(path)->source().path) {
      if (path.find('.') == std::string::npos) return file.string();
      path.resize(path.rfind('.'));
    }
    return location(*node_at(path));
  }

  void validate(const toml::node& node, const std::string& path) const {
    if (const Declaration* key = schema.find(path)) {
      try {
        return check_value(node, *key, vocabulary_of(*key));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {} {}", location(node), path, error.what()));
      }
    }
    if (!path.empty() && !schema.is_table(path)) refuse_unknown_key(schema, location(node), path);
    if (schema.is_list(path) ? !node.is_array() : !node.is_table()) {
      throw InputError(fmt::format("{}: {} must be {}", location(node), path,
                                   schema.is_list(path) ? "a list of tables; write [[" + path + "]]"
                                                        : "a table; --keys lists what it holds"));
    }
    visit_children(node, path, [&](const std::string& child_path, const toml::node& child) {
      validate(child, child_path);
    });
  }
};

Deck::Deck(const Schema& schema, const DeckSource& source)
    : contents_(std::make_unique<Contents>(
          Contents{schema, source.file, source.is_implied, !source.is_implied && !source.tree})) {
  TreeText trees(schema, contents_->arrays);
  std::string text = source.text.value_or("");
  if (!source.text) text = source.tree ? trees.document(*source.tree) : read_deck_text(source.file);
  const std::string name = source.file.string();
  refuse_deep_keys(text, name);
  try {
    contents_->root = toml::parse(text, name);
  } catch (const toml::parse_error& error) {
    if (!source.text && !source.tree) refuse_other_format(source.file);
    throw InputError(fmt::format("{}:{}: this is not valid TOML at column {}: {}", name,
                                 error.source().begin.line, error.source().begin.column,
                                 error.description()));
  }
  for (const auto& [key, value] : source.overrides) {
    const std::string assignment = value ? trees.assignment(key, *value) : key;
    refuse_deep_keys(assignment, command_line_source);
    apply_override(contents_->root, schema, assignment);
  }
  for (std::size_t k = 0; contents_->root["waveform"][k]; ++k) {
    if (const auto called = contents_->root["waveform"][k]["name"].value<std::string>())
      define(*called, {});
  }
  try {
    contents_->validate(contents_->root, "");
  } catch (const InputError&) {
    // The headers of some images are valid TOML.
    const auto is_known = [&](const auto& entry) { return schema.is_table(entry.first.str()); };
    if (!source.text && !source.tree &&
        std::none_of(contents_->root.cbegin(), contents_->root.cend(), is_known))
      refuse_other_format(source.file);
    throw;
  }
}

Deck::~Deck() = default;

bool Deck::is_implied() const { return contents_->is_implied; }

bool Deck::has(const std::string& path) const { return contents_->node_at(path) != nullptr; }

template <class Value>
std::optional<Value> Deck::find(const Key<Value>& key) {
  const Declaration& declared = *contents_->schema.find(key.path);
  contents_->read.insert(key.path);
  if (!has(key.path)) {
    if (declared.fallback.empty()) return std::nullopt;
    const std::vector<std::string> parts = split_path(key.path);
    const toml::table fallback = toml::parse("value = " + declared.fallback);
    parent_table(contents_->root, parts).insert(parts.back(), fallback["value"]);
  }
  const toml::node& node = *contents_->node_at(key.path);
  Value value{};
  if constexpr (std::is_same_v<Value, Formula>) {
    value = to_formulas(node, contents_->vocabulary_of(declared))[0];
  } else if constexpr (std::is_same_v<Value, std::vector<Formula>>) {
    value = to_formulas(node, contents_->vocabulary_of(declared));
  } else {
    value = convert<Value>(node);
  }
  if constexpr (std::is_same_v<Value, std::string>) {
    if (declared.type == Type::path || declared.type == Type::file)
      value = contents_->path_in(node, value).string();
  }
  return value;
}

std::optional<io::Input> Deck::find(const Key<io::Input>& key) {
  if (!find(Key<std::string>{key.path})) return std::nullopt;
  return contents_->input_in(key.path, text_of(key.path));
}

std::optional<std::vector<io::Input>> Deck::find(const Key<std::vector<io::Input>>& key) {
  const auto texts = find(Key<std::vector<std::string>>{key.path});
  if (!texts) return std::nullopt;
  std::vector<io::Input> inputs;
  for (const std::string& text : *texts) inputs.push_back(contents_->input_in(key.path, text));
  return inputs;
}

std::string Deck::text_of(const std::string& path) const {
  return convert<std::string>(*contents_->node_at(path));
}

template std::optional<bool> Deck::find(const Key<bool>&);
template std::optional<std::int64_t> Deck::find(const Key<std::int64_t>&);
template std::optional<double> Deck::find(const Key<double>&);
template std::optional<std::string> Deck::find(const Key<std::string>&);
template std::optional<Formula> Deck::find(const Key<Formula>&);
template std::optional<std::vector<std::int64_t>> Deck::find(const Key<std::vector<std::int64_t>>&);
template std::optional<std::vector<bool>> Deck::find(const Key<std::vector<bool>>&);
template std::optional<std::vector<double>> Deck::find(const Key<std::vector<double>>&);
template std::optional<std::vector<Formula>> Deck::find(const Key<std::vector<Formula>>&);
template std::optional<std::vector<std::string>> Deck::find(const Key<std::vector<std::string>>&);

void Deck::define(const std::string& name, Waveform waveform) {
  contents_->vocabulary.waveforms[name] = std::move(waveform);
}

std::size_t Deck::entry_count(const std::string& list) const {
  return has(list) ? contents_->node_at(list)->as_array()->size() : 0;
}

std::string Deck::quote(const std::string& path) const {
  const toml::node* node = contents_->node_at(path);
  const bool has_value = node != nullptr && contents_->schema.find(path) != nullptr;
  return fmt::format("{}: {}{}", contents_->location(path), path,
                     has_value ? " = " + to_text(*node) : "");
}

void Deck::refuse(const std::string& path, std::string_view problem) const {
  throw InputError(fmt::format("{} {}", quote(path), problem));
}

void Deck::refuse_missing(const std::string& path) const {
  refuse(path, fmt::format("is missing; add it ({})", contents_->schema.find(path)->meaning));
}

void Deck::refuse_unused(const std::string& path) const {
  refuse(path, fmt::format("has no effect in this deck; remove it, or see where it applies ({})",
                           contents_->schema.find(path)->meaning));
}

void Deck::warn(std::string doubt) const {
  if (std::ranges::count(warnings(), doubt) == 0) contents_->warnings.push_back(std::move(doubt));
}

const std::vector<std::string>& Deck::warnings() const { return contents_->warnings; }

const std::multimap<std::string, std::filesystem::path>& Deck::files() const {
  return contents_->files;
}

bool Deck::pass_over(const std::string& table) {
  for (const auto& [path, node] : leaves_of(contents_->root)) {
    if (lies_in(table, path)) contents_->read.insert(path);
  }
  return has(table);
}

void Deck::refuse_unread_keys() const {
  for (const auto& [path, node] : leaves_of(contents_->root)) {
    if (!contents_->read.contains(path)) refuse_unused(path);
  }
}

std::string Deck::resolved() const {
  std::ostringstream text;
  text << contents_->root << '\n';
  return text.str();
}

std::optional<std::string> Deck::difference_from(const std::string& other,
                                                 const std::vector<std::string>& ignored) const {
  for (const auto& [path, pair] : differences(contents_->root, other)) {
    const auto covers = [&name = path](const std::string& table) { return lies_in(table, name); };
    if (std::ranges::any_of(ignored, covers)) continue;
    return fmt::format("{}{}, but it was {}", quote(path), pair[0].empty() ? " is not set" : "",
                       pair[1].empty() ? "not set" : pair[1]);
  }
  return std::nullopt;
}

bool Deck::differs_from(const std::string& other, const std::string& table) const {
  return std::ranges::any_of(differences(contents_->root, other),
                             [&](const auto& entry) { return lies_in(table, entry.first); });
}

}  // namespace kernos::deck
