#include "kernos/deck/tree.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "kernos/core/errors.hpp"
#include "kernos/deck/schema.hpp"

namespace kernos {

struct Tree::Json {
  using Value = nlohmann::ordered_json;

  static Tree read(const Value& value) {
    if (value.is_boolean()) return value.get<bool>();
    if (value.is_number_integer()) return value.get<std::int64_t>();
    if (value.is_number()) return value.get<double>();
    if (value.is_string()) return value.get<std::string>();
    Tree tree;
    if (value.is_null()) return tree;
    tree.kind_ = value.is_array() ? Kind::list : Kind::table;
    for (const auto& entry : value.items()) {
      tree.entries_.push_back(read(entry.value()));
      if (value.is_object()) tree.names_.push_back(entry.key());
    }
    return tree;
  }

  static Value write(const Tree& tree) {
    switch (tree.kind_) {
      case Kind::null: return nullptr;
      case Kind::boolean: return tree.whole_ != 0;
      case Kind::integer: return tree.whole_;
      case Kind::number: return tree.number_;
      case Kind::text: return tree.text_;
      case Kind::array: return tree.numbers();
      default: break;
    }
    Value value = tree.kind_ == Kind::list ? Value::array() : Value::object();
    for (std::size_t k = 0; k < tree.entries_.size(); ++k)
      (value.is_array() ? value[k] : value[tree.names_[k]]) = write(tree.entries_[k]);
    return value;
  }
};

Tree Tree::from_json(const std::string& text) try {
  return Json::read(Json::Value::parse(text));
} catch (const Json::Value::exception& error) {
  throw InputError(error.what());
}

std::string Tree::json() const {
  return Json::write(*this).dump(-1, ' ', false, Json::Value::error_handler_t::replace);
}

Tree& Tree::operator[](std::string_view path) {
  Tree* node = this;
  for (const std::string& part : deck::split_path(path)) {
    const Kind wanted = deck::is_index(part) ? Kind::list : Kind::table;
    if (node->kind_ == Kind::null) node->kind_ = wanted;
    if (node->kind_ != wanted) node->refuse(fmt::format("something that can hold '{}'", path));
    std::vector<std::string>& names = node->names_;
    const std::size_t place =
        wanted == Kind::list
            ? std::strtoul(part.c_str(), nullptr, 10)
            : static_cast<std::size_t>(std::ranges::find(names, part) - names.begin());
    if (place > node->entries_.size())
      throw InputError(
          fmt::format("'{}' skips an entry; the next is {}", path, node->entries_.size()));
    if (place == node->entries_.size()) {
      node->entries_.emplace_back();
      if (wanted == Kind::table) names.push_back(part);
    }
    node = &node->entries_[place];
  }
  return *node;
}

const Tree& Tree::at(std::string_view path) const {
  const Tree* node = this;
  for (std::string_view rest = path; !rest.empty();) {
    std::vector<std::string> names = node->names_;
    while (names.size() < node->entries_.size()) names.push_back(std::to_string(names.size()));
    // A body's name may hold a dot, so the longest name that fits wins.
    const auto fit = [&](const std::string& name) {
      return rest == name || rest.starts_with(name + ".") ? name.size() : 0;
    };
    const auto best = std::ranges::max_element(names, {}, fit);
    if (best == names.end() || fit(*best) == 0) {
      throw InputError(
          fmt::format("there is no '{}'; in place of '{}' there is {}", path, rest,
                      names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "))));
    }
    node = &node->entries_[best - names.begin()];
    rest.remove_prefix(std::min(best->size() + 1, rest.size()));
  }
  return *node;
}

double Tree::number() const {
  if (kind_ == Kind::null) return std::nan("");
  if (kind_ > Kind::number) refuse("a number");
  return kind_ == Kind::number ? number_ : static_cast<double>(whole_);
}

std::vector<double> Tree::numbers() const {
  if (array_) return array_->values();
  if (kind_ != Kind::list) return {number()};
  std::vector<double> all;
  for (const Tree& entry : entries_) std::ranges::copy(entry.numbers(), std::back_inserter(all));
  return all;
}

const std::string& Tree::text() const {
  if (kind_ != Kind::text) refuse("text");
  return text_;
}

const HostArray& Tree::array() const {
  if (!array_) refuse("an array");
  return *array_;
}

void Tree::refuse(std::string_view wanted) const {
  throw InputError(fmt::format("{:.200} is not {}", array_ ? "an array" : json(), wanted));
}

}  // namespace kernos
