// The parts of the medium that hang together.
#pragma once

#include "kernos/diffusion/solves/equation.hpp"
#include "kernos/geometry/joints.hpp"

namespace kernos::diffusion {

class Parts {
 public:
  // Listed cells on several ranks need the halo.
  Parts(const Equation& equation, const Grid& grid, const Exchange& halo = {});

  // For each node, the lowest offset that it reaches within the rank's box.
  const Array<int>& names() const { return names_; }

  bool winds_around(int axis) const { return geometry::winds_around(joints_, axis); }

  // Takes a number for each name. Names of one part all get the sum of theirs.
  void add_up(const Array<double>& sums) const;

 private:
  Array<int> names_;
  std::vector<geometry::Joint> joints_;
  std::vector<std::int64_t> joined_names_;
  std::vector<std::int64_t> groups_;  // of those
  std::int64_t group_count_ = 0;
};

// Above 0 for each part that conducts through a face of the domain, at the offsets that name it.
Array<double> mark_parts_on(const Equation& equation, const Grid& grid, const Parts& found,
                            int face, const double* field);

// The sum of term(node) over each part, at the offsets that name it.
template <class Term>
Array<double> sum_by_part(const Equation& equation, const Parts& found, const Term& term) {
  const Array<int>& parts = found.names();
  constexpr std::int64_t run = 32;
  const Layout layout = equation.model.layout;
  Array<double> sums = allocate_zeros<double>("kernos::diffusion::part_sums", layout.size);
  const Box owned = equation.owned;
  Box runs = owned;
  runs.high[0] = runs.low[0] + divide_up(owned.extent(0), run);
  // One atomic for each stretch of a part, since most cells are in the same one.
  for_each_cell(
      "kernos::diffusion::sum_by_part", runs, KOKKOS_LAMBDA(Index3 cell) {
        cell[0] = owned.low[0] + (cell[0] - owned.low[0]) * run;
        double sum = 0;
        for (const std::int64_t end = std::min(cell[0] + run, owned.high[0]); cell[0] < end;) {
          const Site site = site_at(layout, cell);
          if (equation.model.nodes.number_of(site.offset) < 0) sum += term(Node{site});
          if (++cell[0] < end && parts(site.offset + 1) == parts(site.offset)) continue;
          if (sum != 0) Kokkos::atomic_add(&sums(parts(site.offset)), sum);
          sum = 0;
        }
      });
  for_each_index(
      "kernos::diffusion::sum_by_part",
      divide_up<std::int64_t>(equation.model.nodes.owned_rows, run),
      KOKKOS_LAMBDA(std::int64_t first) {
        const NodeView& nodes = equation.model.nodes;
        // A cell's nodes mostly lie in two parts, so each of the last two has a sum.
        std::array<int, 2> names{-1, -1};
        std::array<double, 2> totals{};
        const auto flush = [&](int k) {
          if (totals[k] != 0) Kokkos::atomic_add(&sums(names[k]), totals[k]);
          totals[k] = 0;
        };
        for (std::int64_t row = first * run;
             row < std::min<std::int64_t>((first + 1) * run, nodes.owned_rows); ++row) {
          const Node node = nodes.node(layout, static_cast<int>(row));
          const int name = parts(node.offset);
          const int k = name == names[0] ? 0 : (name == names[1] ? 1 : static_cast<int>(row % 2));
          if (name != names[k]) flush(k);
          names[k] = name;
          totals[k] += term(node);
        }
        flush(0);
        flush(1);
      });
  found.add_up(sums);
  return sums;
}

}  // namespace kernos::diffusion
