// Single precision has seven digits, and a step that adds less than the last is lost. So a field is
// stored less a datum that follows it, and what is still lost is estimated.
#pragma once

#include <numbers>

#include "kernos/diffusion/measure.hpp"

namespace kernos::diffusion {

// For values from `least` to `greatest`. Those that reach near to 0 gain nothing from one.
inline float better_datum(float datum, double least, double greatest) {
  const double spread = greatest - least;
  const auto best =
      static_cast<float>(least > spread || -greatest > spread ? least + spread / 2 : 0);
  const auto reach = [&](float from) {
    return std::max(greatest - static_cast<double>(from), static_cast<double>(from) - least);
  };
  return 2 * reach(best) < reach(datum) ? best : datum;
}

template <class Real>
void add_to_all(const Array<Real>& field, double change) {
  for_each_index(
      "kernos::diffusion::move_datum", std::ssize(field), KOKKOS_LAMBDA(std::int64_t k) {
        field(k) = static_cast<Real>(static_cast<double>(field(k)) + change);
      });
}

struct NoFlow {
  KERNOS_INLINE float gain(const Site& /*site*/) const { return 0; }
};

// The error that `steps` like the next would leave, or all that lead to a steady state. Diffusion
// evens out a loss that differs from cell to cell, so only two smooth parts count: the mean, and
// one shaped like the field. Each adds up for as long as the medium remembers it.
template <class Flow>
double lost_to_rounding(const FieldView<float>& field, const Flow& flow, const Grid& grid,
                        double dt, double steps, bool when_steady) {
  using Sums = Reduction<8>;
  const double mean = measure_field(field, grid, false).total /
                      (grid.cell_volume() * static_cast<double>(grid.domain().size()));
  const auto [sums, unused] =
      reduce_cells<Sums>(
          "kernos::diffusion::rounding", grid.owned,
          KOKKOS_LAMBDA(const Index3& cell, Sums& partial) {
            const ModelView<float>& model = field.model;
            const Site site = site_at(model.layout, cell);
            const Place own = model.medium.place(site.offset);
            const auto capacity = static_cast<double>(model.medium.capacity(own));
            if (capacity == 0) return;
            if (const Node node = model.nodes.first_node(site); node.row >= 0) {
              model.visit_listed(node, field.stored, [&](const Crossing& border) {
                if (border.other < 0) partial.sum[4] += border.rate;
              });
              return;
            }
            double anchorage = capacity * static_cast<double>(model.medium.decay(own));
            double gain = static_cast<double>(model.source(own)) - anchorage * field(cell);
            unroll<face_count>([&](auto face) {
              const Link link = model.link(site, face, field.stored);
              const bool is_outside = (site.faces & bit_of(face)) != 0;
              gain += link.inflow();
              if (is_outside ? model.faces.feedback[face] != 0
                             : model.medium.is_held(model.medium.place(site.beyond(face))))
                anchorage += link.rate;
              partial.sum[5 + axis_of(face)] +=
                  static_cast<double>(model.medium.own_exchange(face, own)) / 2;
            });
            if (own.label == 0) gain += capacity * static_cast<double>(flow.gain(site));
            const double next =
                static_cast<double>(field.stored[site.offset]) + dt * gain / capacity;
            const double loss = next - static_cast<double>(static_cast<float>(next));
            const double shape = field(cell) - mean;
            const std::array terms{1.0, loss, loss * shape, shape * shape};
            for (int k = 0; k < 4; ++k) partial.sum[k] += capacity * terms[k];
            partial.sum[4] += anchorage;
          })
          .over_ranks();
  // In steps: for the slowest sine wave to decay, and for the whole to settle to its surroundings.
  double evening = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double wave = static_cast<double>(grid.cells[axis]) / std::numbers::pi;
    if (sums[5 + axis] > 0)
      evening = std::max(evening, wave * wave * sums[0] / sums[5 + axis] / dt);
  }
  const double settling = sums[0] / sums[4] / dt + 2 * evening;
  const double of_shape = sums[3] > 0 ? std::abs(sums[2]) / std::sqrt(sums[0] * sums[3]) : 0;
  const auto span_of = [&](double memory) {
    return when_steady && std::isfinite(memory) ? memory : std::min(steps, memory);
  };
  return std::max(std::abs(sums[1]) / sums[0] * span_of(settling), of_shape * span_of(evening));
}

}  // namespace kernos::diffusion
