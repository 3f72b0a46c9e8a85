#pragma once

#include <unordered_map>

#include "kernos/core/triangle.hpp"

namespace kernos::io {

// Collects a mesh's triangles by part. Parts of one name are one, and so are all past the limit.
class PartList {
 public:
  void begin(const std::string& name) { name_ = name, part_ = -1; }

  void add(const Triangle& triangle) {
    if (part_ < 0) {
      if (name_.empty()) name_ = "unnamed";
      if (numbers_.size() + 1 >= Facets::most_parts && !numbers_.contains(name_)) name_ = "others";
      const auto [entry, is_new] = numbers_.emplace(name_, static_cast<int>(numbers_.size()));
      if (is_new) facets_.part_names.push_back(name_);
      part_ = entry->second;
    }
    facets_.triangles.push_back(triangle);
    facets_.parts.push_back(part_);
  }

  Facets take() { return std::move(facets_); }

 private:
  Facets facets_{{}, {}, {}};
  std::unordered_map<std::string, int> numbers_;
  std::string name_;
  int part_ = -1;
};

}  // namespace kernos::io
