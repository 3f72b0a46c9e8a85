#include "kernos/deck/schema.hpp"

#include <fmt/ranges.h>

#include "kernos/core/grid.hpp"
#include "kernos/core/spelling.hpp"

namespace kernos::deck {
namespace {

using Parts = std::vector<std::string>;

bool has_faces(const Parts& pattern) { return pattern[0] == "boundary"; }

// Whether the pattern starts with the path.
bool leads_into(const Parts& path, const Parts& pattern) {
  if (path.size() > pattern.size()) return false;
  for (std::size_t k = 0; k < path.size(); ++k) {
    if (pattern[k] != "*") {
      if (pattern[k] != path[k]) return false;
    } else if (has_faces(pattern) ? std::ranges::count(face_names, path[k]) == 0
                                  : !is_index(path[k])) {
      return false;
    }
  }
  return true;
}

std::string type_name(const Declaration& key) {
  if (!key.choices.empty()) return fmt::format("`{}`", fmt::join(key.choices, "`, `"));
  constexpr std::array names{"true or false",
                             "integer",
                             "number",
                             "text",
                             "path",
                             "path",
                             "formula",
                             "integers",
                             "numbers",
                             "number, or one per axis",
                             "one number or more",
                             "`x`, `y`, `z` or numbers",
                             "numbers, or rows of them",
                             "true or false, or one per axis",
                             "formulas",
                             "formula, or one per axis",
                             "texts",
                             "one path or more"};
  constexpr std::array ranges{"", " > 0", " >= 0"};
  return std::string(names.at(static_cast<int>(key.type))) + ranges.at(static_cast<int>(key.range));
}

// The keys and tables that a pattern stands for, with `index` as the entry of a list.
void add_spellings(const Parts& pattern, const std::string& index, Parts& spellings) {
  for (const std::string_view face : face_names) {
    std::string path;
    for (const std::string& part : pattern) {
      const std::string entry = has_faces(pattern) ? std::string(face) : index;
      path += (path.empty() ? "" : ".") + (part == "*" ? entry : part);
      spellings.push_back(path);
    }
    if (!has_faces(pattern)) break;
  }
}

}  // namespace

bool is_index(const std::string& part) {
  return !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
}

Parts split_path(std::string_view path) {
  Parts parts(1);
  for (const char letter : path) {
    if (letter == '.') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::string Schema::add(Declaration key, Type type) {
  key.type = type;
  return declarations_.emplace_back(std::move(key)).path;
}

const Declaration* Schema::find(std::string_view path) const {
  const Parts parts = split_path(path);
  const auto found = std::ranges::find_if(declarations_, [&](const Declaration& key) {
    const Parts pattern = split_path(key.path);
    return pattern.size() == parts.size() && leads_into(parts, pattern);
  });
  return found == declarations_.end() ? nullptr : &*found;
}

bool Schema::is_table(std::string_view path) const {
  const Parts parts = split_path(path);
  return std::ranges::any_of(declarations_, [&](const Declaration& key) {
    const Parts pattern = split_path(key.path);
    return pattern.size() > parts.size() && leads_into(parts, pattern);
  });
}

bool Schema::is_list(std::string_view path) const { return is_table(std::string(path) + ".0"); }

std::optional<std::string> Schema::nearest(std::string_view path) const {
  const Parts parts = split_path(path);
  const std::string index = parts.size() > 1 && is_index(parts[1]) ? parts[1] : "0";
  Parts spellings;
  for (const Declaration& key : declarations_)
    add_spellings(split_path(key.path), index, spellings);

  // First a misspelling within the table, then the right word in the wrong table.
  const std::string_view table = path.substr(0, path.size() - parts.back().size());
  Parts siblings;
  for (const std::string& spelling : spellings) {
    if (spelling.starts_with(table)) siblings.push_back(spelling.substr(table.size()));
  }
  if (const auto word = nearest_word(parts.back(), siblings)) return std::string(table) + *word;
  for (const std::string& spelling : spellings) {
    if (split_path(spelling).back() == parts.back()) return spelling;
  }
  return nearest_word(path, spellings);
}

std::string Schema::describe() const {
  std::string table = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
  std::vector<Declaration> keys = declarations_;
  const auto first_of_table = [this](const Declaration& key) {
    return std::ranges::find(declarations_, split_path(key.path)[0],
                             [](const Declaration& other) { return split_path(other.path)[0]; });
  };
  std::ranges::stable_sort(keys, {}, first_of_table);
  for (const Declaration& key : keys) {
    std::string path = key.path;
    if (const auto star = path.find('*'); star != std::string::npos) {
      path.replace(star, 1, has_faces(split_path(path)) ? "FACE" : "N");
    }
    table += fmt::format("| `{}` | {} | {} | {} |\n", path, type_name(key),
                         key.fallback.empty() ? "-" : "`" + key.fallback + "`", key.meaning);
  }
  return table;
}

}  // namespace kernos::deck
