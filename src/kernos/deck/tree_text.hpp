// Writes trees as TOML, so that a deck from memory is parsed and checked like any other.
#pragma once

#include <map>

#include "kernos/deck/schema.hpp"
#include "kernos/deck/tree.hpp"

namespace kernos::deck {

// Arrays that stand for files, by the names that they have in the text.
using NamedArrays = std::map<std::string, HostArray>;

class TreeText {
 public:
  TreeText(const Schema& schema, NamedArrays& arrays) : schema_(schema), arrays_(arrays) {}

  std::string document(const Tree& root);
  std::string assignment(const std::string& key, const Tree& value);  // for apply_override

 private:
  std::string value_at(const std::string& path, const Tree& value);
  std::string array_at(const std::string& path, const HostArray& array);
  std::vector<std::string> entries_at(const std::string& prefix, const Tree& holder);

  const Schema& schema_;
  NamedArrays& arrays_;
};

}  // namespace kernos::deck
