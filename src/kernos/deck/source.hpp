#pragma once

#include <filesystem>

#include "kernos/deck/tree.hpp"

namespace kernos {

// Where a deck comes from, and what is changed in it. Nothing is read or checked until a Case is
// made.
struct DeckSource {
  // A deck, or a data file where the solver takes one.
  static DeckSource from_file(std::filesystem::path file) { return {std::move(file)}; }
  // Paths in these two start from the working directory.
  static DeckSource from_text(std::string toml) { return {"deck", std::move(toml)}; }
  static DeckSource from_tree(Tree tree) { return {"deck", std::nullopt, std::move(tree)}; }

  // KEY=VALUE, as after --set.
  DeckSource& set(std::string assignment) {
    overrides.push_back({std::move(assignment)});
    return *this;
  }
  // A null value removes the key.
  DeckSource& set(std::string key, Tree value) {
    overrides.push_back({std::move(key), std::move(value)});
    return *this;
  }

  struct Override {
    std::string key;  // without a value, the whole assignment
    std::optional<Tree> value{};
  };

  std::filesystem::path file;  // only a name for messages, if there is a text or a tree
  std::optional<std::string> text{};
  std::optional<Tree> tree{};
  std::vector<Override> overrides{};
  bool is_implied =
      false;  // Kernos wrote it, in place of a data file or of kernos_set's short keys
};

}  // namespace kernos
