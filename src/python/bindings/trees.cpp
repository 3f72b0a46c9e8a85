// Python's values as a deck's.
#include "bindings.hpp"

namespace kernos::python {
namespace {

HostArray shared_array(nb::handle array) {
  const nb::object interface = array.attr("__array_interface__");
  const auto type = nb::cast<std::string>(interface["typestr"]);  // such as "<f8"
  const std::shared_ptr<const void> first(PyLong_AsVoidPtr(nb::object(interface["data"][0]).ptr()),
                                          [](const void* /*shared*/) {});
  return {first,
          {type[1] == 'b' ? 'u' : type[1], std::stoi(type.substr(2)), type[0] == '>'},
          nb::cast<Shape>(array.attr("shape")),
          nb::cast<Shape>(array.attr("strides"))};
}

// A key may be a path, such as "domain.cells", into a table that another key has begun.
void add_entries(const nb::dict& entries, Tree& table) {
  if (table.kind() == Tree::Kind::null) table = Tree::from_json("{}");
  for (const auto [key, value] : entries) {
    Tree& entry = table[text_of(nb::borrow<nb::bytes>(key))];
    if (nb::isinstance<nb::dict>(value)) {
      add_entries(nb::borrow<nb::dict>(value), entry);
    } else {
      entry = tree_of(value);
    }
  }
}

}  // namespace

Tree tree_of(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::int_>(value)) return nb::cast<std::int64_t>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::bytes>(value)) return text_of(nb::borrow<nb::bytes>(value));
  if (nb::isinstance<nb::list>(value)) {
    std::vector<Tree> entries;
    for (const nb::handle entry : value) entries.push_back(tree_of(entry));
    return entries;
  }
  if (!nb::isinstance<nb::dict>(value)) return shared_array(value);
  Tree table;
  add_entries(nb::borrow<nb::dict>(value), table);
  return table;
}

}  // namespace kernos::python
