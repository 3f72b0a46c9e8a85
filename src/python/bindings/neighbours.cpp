#include <nanobind/stl/pair.h>

#include "bindings.hpp"
#include "kernos/api/neighbour_search.hpp"
#include "kernos/core/errors.hpp"

namespace kernos::python {
namespace {

// Its numbers as for points.box, and for each vector whether it is a period.
using Box = std::optional<std::pair<std::vector<double>, std::vector<bool>>>;

std::optional<Cell> cell_of(const Box& box, int dimensions) try {
  if (!box) return std::nullopt;
  Cell cell = cell_from_numbers(box->first, dimensions);
  for (int k = 0; k < dimensions; ++k) cell.periodic[k] = box->second.at(k);
  return cell;
} catch (const InputError& error) {
  throw InputError(std::string("the box ") + error.what());
}

std::int64_t count_pairs(NeighbourSearch& search, const Source& first,
                         const std::optional<Source>& second, const Box& box, double cutoff) {
  const pairs::HeldPoints held = held_points(first, second);
  const nb::gil_scoped_release unlocked;
  return search.count_pairs(held, cell_of(box, held.dimensions), cutoff);
}

void write_pairs(NeighbourSearch& search, const Target& numbers, const Target& distances) {
  const nb::gil_scoped_release unlocked;
  search.write_pairs(static_cast<std::int64_t*>(numbers.data()), distances.data());
}

void write_clusters(NeighbourSearch& search, const Source& points, const Box& box, double cutoff,
                    int least_points, const Target& labels) {
  const pairs::HeldPoints held = held_points(points, std::nullopt);
  const nb::gil_scoped_release unlocked;
  search.write_clusters(held, cell_of(box, held.dimensions), cutoff, least_points,
                        static_cast<std::int64_t*>(labels.data()));
}

}  // namespace

void bind_neighbours(nb::module_& module) {
  nb::class_<NeighbourSearch>(module, "NeighbourSearch")
      .def(nb::init<>())
      .def("count_pairs", count_pairs, "first"_a, "second"_a.none(), "box"_a.none(), "cutoff"_a)
      .def("write_pairs", write_pairs, "numbers"_a.noconvert(), "distances"_a.noconvert())
      .def("write_clusters", write_clusters, "points"_a, "box"_a.none(), "cutoff"_a,
           "least_points"_a, "labels"_a.noconvert())
      .def("close", [](NeighbourSearch& search) { search = {}; });
}

}  // namespace kernos::python
