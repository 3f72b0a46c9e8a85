#include "kernos/linear/multigrid.hpp"

#include "kernos/device/reduce.hpp"
#include "kernos/linear/coarsen.hpp"

namespace kernos::diffusion {
namespace {

using Finest = Multigrid::Finest;
constexpr int red = 0;
constexpr int black = 1;
constexpr int either_colour = 2;

// The cells as a level, like GraphView. A held cell has no edges of its own, so it gets no parent.
template <Storage Known>
struct CellLevel {
  Equation equation;
  double scale;
  int colour = either_colour;

  template <class Visit>
  KERNOS_INLINE void visit_nodes(int x, int y, int z, const Visit& visit) const {
    if (colour == either_colour || (x + y + z) % 2 == colour)
      visit(site_at(equation.model.layout, x, y, z));
  }

  template <class Visit>
  KERNOS_INLINE void visit_edges(const Site& site, const Visit& visit) const {
    if (equation.is_held<Known>(site.offset)) return;
    equation.visit_neighbours<Known>(site, [&](std::int64_t other, double exchange) {
      const auto weight = static_cast<float>(exchange * scale);
      if (weight > 0) visit(static_cast<int>(other), weight);
    });
  }

  KERNOS_INLINE float absorption(const Site& site) const {
    return static_cast<float>(equation.absorption<Known>(site) * scale);
  }
};

// A periodic axis of odd length joins two cells of one colour; its last layer goes apart.
std::vector<Box> parts_without_seams(const Grid& grid) {
  std::vector<Box> parts{grid.domain()};
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis] || grid.cells[axis] == 1 || grid.cells[axis] % 2 == 0) continue;
    for (std::size_t k = parts.size(); k-- > 0;) {
      Box seam = parts[k];
      seam.low[axis] = --parts[k].high[axis];
      parts.push_back(seam);
    }
  }
  for (Box& part : parts) part = overlap(part, grid.owned);
  return parts;
}

// Sums of the exchanges along each axis, and the largest term of any diagonal.
template <Storage Known>
Reduction<3> survey(const Equation& equation) {
  return reduce_cells<Reduction<3>>(
             "kernos::multigrid::survey", equation.owned,
             KOKKOS_LAMBDA(const Index3& cell, Reduction<3>& partial) {
               const Site site = site_at(equation.model.layout, cell);
               unroll<3>([&](auto axis) {
                 const double exchange = equation.model.medium.exchange<Known>(
                     2 * axis, equation.place<Known>(site.offset),
                     equation.place<Known>(site.beyond(2 * axis)));
                 partial.sum[axis] += exchange;
                 partial.raise(0, exchange);
               });
               partial.raise(0, equation.absorption<Known>(site));
             })
      .over_ranks();
}

template <Storage Known>
Array<float> invert_diagonal(const Equation& equation, double scale) {
  const Layout& layout = equation.model.layout;
  Array<float> inverse = allocate<float>("kernos::multigrid::inverse_diagonal", layout.size);
  for_each_site(
      "kernos::multigrid::invert_diagonal", layout, equation.owned, equation.model.faces.driven,
      KOKKOS_LAMBDA(const Site& site) {
        double diagonal = equation.absorption<Known>(site);
        equation.visit_neighbours<Known>(
            site, [&](std::int64_t /*other*/, double exchange) { diagonal += exchange; });
        const bool is_free = diagonal * scale > 1e-36 && !equation.is_held<Known>(site.offset);
        inverse(site.offset) = is_free ? static_cast<float>(1 / (diagonal * scale)) : 0;
      });
  return inverse;
}

template <Storage Known>
CoarseLevels set_up(Finest& finest, const Grid& grid) {
  const Equation& equation = finest.equation;
  const Reduction<3> found = survey<Known>(equation);
  finest.scale = found.maximum[0] > 0 ? 1 / found.maximum[0] : 1;
  finest.parts = parts_without_seams(grid);
  finest.inverse_diagonal = invert_diagonal<Known>(equation, finest.scale);
  const Layout& layout = equation.model.layout;
  LevelPlan plan(grid, found.sum);
  Graph first = coarsen(CellLevel<Known>{equation, finest.scale}, layout.size, finest.halo, plan,
                        finest.transfer);
  return {std::move(first), plan};
}

struct Vectors {
  const double* residual;
  double scale;  // of the residual
  float* correction;
};

// The first half-sweep, from a correction of 0.
void start_red(const Finest& finest, const Vectors& vectors) {
  const int own_red = red ^ finest.parity;
  const float* const inverse_diagonal = finest.inverse_diagonal.data();
  for_each_site(
      "kernos::multigrid::start_red", finest.equation.model.layout, finest.equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) {
        const float value = inverse_diagonal[site.offset] *
                            static_cast<float>(vectors.scale * vectors.residual[site.offset]);
        vectors.correction[site.offset] = site.colour() == own_red ? value : 0;
      });
  finest.halo.fill_ghosts(vectors.correction);
}

template <Storage Known>
void relax(const Finest& finest, const Vectors& vectors, int colour, const Box& part) {
  const Equation equation = finest.equation;
  const double scale = finest.scale;
  const float* const inverse_diagonal = finest.inverse_diagonal.data();
  for_each_site_of_colour(
      "kernos::multigrid::relax_cells", equation.model.layout, part, colour ^ finest.parity,
      KOKKOS_LAMBDA(const Site& site) {
        double pull = 0;
        equation.visit_neighbours<Known>(site, [&](std::int64_t other, double exchange) {
          pull = multiply_add(exchange, static_cast<double>(vectors.correction[other]), pull);
        });
        const double gain =
            multiply_add(scale, pull, vectors.scale * vectors.residual[site.offset]);
        vectors.correction[site.offset] = inverse_diagonal[site.offset] * static_cast<float>(gain);
      });
  finest.halo.fill_ghosts(vectors.correction);
}

template <Storage Known>
void restrict_residual(const Finest& finest, const Vectors& vectors, const CoarseLevels& coarse) {
  const Equation equation = finest.equation;
  const double scale = finest.scale;
  // The black cells have just been solved, unless a seam lets them disturb each other.
  const CellLevel<Known> level{equation, scale,
                               finest.parts.size() == 1 ? red ^ finest.parity : either_colour};
  restrict_to(
      coarse.first(), coarse.right_side(), level, finest.transfer, KOKKOS_LAMBDA(const Site& site) {
        return static_cast<float>(vectors.scale * vectors.residual[site.offset] -
                                  scale * equation.product<Known>(site, vectors.correction));
      });
}

void prolong(const Finest& finest, const Vectors& vectors, const float* coarse) {
  const int* const parents = finest.transfer.parents.data();
  for_each_site(
      "kernos::multigrid::prolong_cells", finest.equation.model.layout, finest.equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) {
        const int parent = parents[site.offset];
        vectors.correction[site.offset] += parent == Transfer::none ? 0 : coarse[parent];
      });
  finest.halo.fill_ghosts(vectors.correction);
}

// The way up mirrors the way down, which keeps the cycle symmetric.
template <Storage Known>
void cycle(const Finest& finest, const Vectors& vectors, const CoarseLevels& coarse) {
  start_red(finest, vectors);
  for (const Box& part : finest.parts) relax<Known>(finest, vectors, black, part);
  if (coarse.first().all_nodes > 0) {
    restrict_residual<Known>(finest, vectors, coarse);
    prolong(finest, vectors, coarse.solve());
  }
  for (const int colour : {black, red}) {
    for (std::size_t k = finest.parts.size(); k-- > 0;)
      relax<Known>(finest, vectors, colour, finest.parts[k]);
  }
}

}  // namespace

Multigrid::Multigrid(const Equation& equation, const Grid& grid, const Exchange& halo)
    : finest_{equation, halo,
              static_cast<int>((grid.owned.low[0] + grid.owned.low[1] + grid.owned.low[2]) % 2)},
      coarse_(with_storage(equation.model.medium.storage,
                           [&]<Storage Known>() { return set_up<Known>(finest_, grid); })) {}

double Multigrid::apply(const double* residual, double largest_residual, float* correction) const {
  with_storage(finest_.equation.model.medium.storage, [&]<Storage Known>() {
    cycle<Known>(finest_, {residual, 1 / largest_residual, correction}, coarse_);
  });
  return largest_residual * finest_.scale;
}

}  // namespace kernos::diffusion
