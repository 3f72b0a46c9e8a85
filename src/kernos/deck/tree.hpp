// A tree of values in memory: a deck on its way in, or a summary on its way out.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "kernos/core/host_array.hpp"

namespace kernos {

// A path such as "geometry.0.radius" walks through tables by name and through lists by number.
// Whatever is asked of the wrong kind, or is not there, throws an InputError that says what is.
class Tree {
 public:
  enum class Kind { null, boolean, integer, number, text, array, list, table };

  // All implicit, so that a deck can be written with plain values.
  Tree() = default;
  template <std::integral Whole>
  Tree(Whole value)
      : kind_(std::same_as<Whole, bool> ? Kind::boolean : Kind::integer),
        whole_(static_cast<std::int64_t>(value)) {}
  Tree(double value) : kind_(Kind::number), number_(value) {}
  Tree(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
  Tree(const char* text) : Tree(std::string(text)) {}
  Tree(HostArray array) : kind_(Kind::array), array_(std::move(array)) {}
  Tree(std::initializer_list<Tree> entries) : kind_(Kind::list), entries_(entries) {}
  template <class Value>
  Tree(const std::vector<Value>& entries)
      : kind_(Kind::list), entries_(entries.begin(), entries.end()) {}

  static Tree from_json(const std::string& text);
  std::string json() const;

  // Makes the tables on the way, and a list's next entry. That moves the entries beside it.
  Tree& operator[](std::string_view path);
  const Tree& at(std::string_view path) const;

  Kind kind() const { return kind_; }
  // Of a list or a table, and a table's names for them.
  const std::vector<Tree>& entries() const { return entries_; }
  const std::vector<std::string>& names() const { return names_; }

  // True counts as 1, and null as NaN.
  double number() const;
  std::vector<double> numbers() const;  // of lists within lists, row by row
  const std::string& text() const;
  const HostArray& array() const;

 private:
  struct Json;
  [[noreturn]] void refuse(std::string_view wanted) const;

  Kind kind_ = Kind::null;
  std::int64_t whole_ = 0;
  double number_ = 0;
  std::string text_;
  std::optional<HostArray> array_;
  std::vector<Tree> entries_;
  std::vector<std::string> names_;
};

}  // namespace kernos
