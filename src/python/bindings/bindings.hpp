// What the parts of the extension share. The package calls it on one thread of its own, and makes
// sure of every argument's type and layout first.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "kernos/core/progress.hpp"
#include "kernos/deck/tree.hpp"
#include "kernos/pairs/settings.hpp"

namespace kernos::python {

namespace nb = nanobind;
using namespace nb::literals;

// Floats or doubles, on the host or the device.
using Source = nb::ndarray<nb::ro, nb::c_contig>;
using Target = nb::ndarray<nb::c_contig>;

template <class Array>
bool is_single(const Array& array) {
  return array.dtype() == nb::dtype<float>();
}

// Paths and names need not be UTF-8.
inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::str decoded(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

// Lets another thread see how far a call has come, and stop it, without the GIL.
struct Watch {
  std::atomic<std::int64_t> done = 0, total = 0, iteration = 0;
  std::atomic<bool> is_stopped = false;

  bool see(const Progress& progress) {
    done = progress.done;
    total = progress.total;
    iteration = progress.iteration;
    return !is_stopped;
  }
};

// From None, bool, int, float, bytes, NumPy arrays, and lists and dicts of them. The arrays are
// shared, and must outlive whatever reads them.
Tree tree_of(nb::handle value);

// Both are (points, dimensions), in one precision.
pairs::HeldPoints held_points(const Source& first, const std::optional<Source>& second);

void bind_case(nb::module_& module);
void bind_distances(nb::module_& module);
void bind_neighbours(nb::module_& module);

}  // namespace kernos::python
