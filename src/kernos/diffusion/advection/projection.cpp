// Takes the gradient of a potential off the flow, as in Chorin's projection.
#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/advection/face_rates.hpp"
#include "kernos/diffusion/advection/inlets.hpp"
#include "kernos/diffusion/solves/equation.hpp"

namespace kernos::diffusion {
namespace {

// The potential is 0 on the faces that are open and have no given flow. A trace of decay fixes it
// in closed pores too.
Settings potential_problem(const Settings& given) {
  Settings settings;
  settings.grid = given.grid;
  settings.medium.labels = given.medium.labels;
  if (given.medium.network)
    settings.medium.network = passages_of(*given.medium.network, given.grid);
  settings.medium.materials.resize(given.medium.materials.size(), {.conductivity = {}});
  double longest = 0;
  double trace = 1e-10;
  for (int face = 0; face < 2 * given.grid.dimensions; ++face) {
    longest = std::max(longest, given.grid.length(axis_of(face)));
    // A given flow makes the potential large, and with it what the decay would take.
    if (has_given_flow(given, face)) trace = 1e-12;
    if (given.passes_flow(face) && !has_given_flow(given, face))
      settings.faces[face].kind = FaceKind::value;
  }
  for (Material& material : settings.medium.materials) material.decay = trace / (longest * longest);
  return settings;
}

// What the potential drives in through a face of the cell. Or the rate at which it would.
KERNOS_INLINE double driven_through(const ModelView<double>& model, const Site& site, int face,
                                    const double* potential, bool as_rate) {
  const Node node = model.nodes.first_node(site);
  if (node.row < 0) {
    const Link link = model.link(site, face, potential);
    return as_rate ? link.rate : link.inflow();
  }
  double found = 0;
  model.visit_listed(node, potential, [&](const Crossing& border) {
    if (border.face == face) found += as_rate ? border.rate : border.inflow();
  });
  return found;
}

// Calls body(site, face) once for each face that a rank stores for its own cells.
template <class Body>
void for_each_face(const Layout& layout, const Box& owned, int axis, const Body& body) {
  for_each_site(
      "kernos::diffusion::visit_faces", layout, owned, ~0U, KOKKOS_LAMBDA(const Site& site) {
        body(site, 2 * axis + 1);
        if ((site.faces & bit_of(2 * axis)) != 0) body(site, 2 * axis);
      });
}

// The potential's links are open just where the flow may pass.
Flow<double> interpolate(const Settings& settings, const Model<double>& model,
                         const Array<double>& centres) {
  const Grid& grid = settings.grid;
  const ModelView<double> view = model.view();
  Flow<double> flow = allocate_flow<double>(grid, view.layout);
  const FaceRates<double> rates = flow.rates();
  unsigned given = 0;
  for (int face = 0; face < face_count; ++face)
    given |= has_given_flow(settings, face) ? bit_of(face) : 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    upload(centres, grid, view.layout, [&](const Index3& cell) {
      const bool is_fluid = settings.medium.label(cell) == 0;
      return is_fluid ? settings.advection->at(grid, cell, axis) / grid.spacing[axis] : 0;
    });
    for_each_face(
        view.layout, grid.owned, axis, KOKKOS_LAMBDA(const Site& site, int face) {
          const bool is_given = (site.faces & given & bit_of(face)) != 0;
          if (!is_given && driven_through(view, site, face, centres.data(), true) == 0) return;
          rates.at(view.layout, site, face) =
              (centres(site.offset) + centres(site.beyond(face))) / 2;
        });
    model.halo().fill_ghosts(rates.arrays[axis]);
  }
  return flow;
}

// The sum of the squared velocities; the largest gain of a cell; the largest sum of rates. What the
// openings let in counts as a gain.
Reduction<1, 2> survey(const FaceRates<double>& rates, const Grid& grid, const Layout& layout,
                       const Array<double>& ports, const Array<double>& gains) {
  using Result = Reduction<1, 2>;
  const Vector3 spacing = grid.spacing;
  return reduce_cells<Result>(
             "kernos::diffusion::survey_flow", grid.owned,
             KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
               const Site site = site_at(layout, cell);
               double gain = ports.size() > 0 ? ports(site.offset) : 0;
               double sizes = 0;
               for (int face = 0; face < face_count; ++face) {
                 const double rate = rates.inward(layout, site, face);
                 const double speed = rate * spacing[axis_of(face)];
                 gain += rate;
                 sizes += std::abs(rate);
                 partial.sum[0] += speed * speed;
               }
               gains(site.offset) = gain;
               partial.raise(0, std::abs(gain));
               partial.raise(1, sizes);
             })
      .over_ranks();
}

// The sum of the squared velocities that the potential adds.
double measure_correction(const Model<double>& model, const Array<double>& potential) {
  const ModelView<double> view = model.view();
  return reduce_cells<Reduction<1>>(
             "kernos::diffusion::measure_correction", model.grid().owned,
             KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
               for (int face = 0; face < face_count; ++face) {
                 const double speed =
                     view.spacing[axis_of(face)] * driven_through(view, site_at(view.layout, cell),
                                                                  face, potential.data(), false);
                 partial.sum[0] += speed * speed;
               }
             })
      .over_ranks()
      .sum[0];
}

void add_gradient(const FaceRates<double>& rates, const Model<double>& model,
                  const Array<double>& potential) {
  const ModelView<double> view = model.view();
  for (int axis = 0; axis < model.grid().dimensions; ++axis) {
    for_each_face(
        view.layout, model.grid().owned, axis, KOKKOS_LAMBDA(const Site& site, int face) {
          const double inflow = driven_through(view, site, face, potential.data(), false);
          rates.at(view.layout, site, face) += is_high(face) ? -inflow : inflow;
        });
    model.halo().fill_ghosts(rates.arrays[axis]);
  }
}

// A lattice also passes fluid across the cells' edges, where the staircase of their faces is
// closed. A flow that mostly circulates, or that was mostly blocked, has no mean worth restoring.
void restore_mean(Flow<double>& flow, const Settings& settings, const Layout& layout) {
  const Grid& grid = settings.grid;
  std::array<double, 4> sums{};
  visit_cells(grid.owned, [&](const Index3& cell) {
    if (settings.medium.label(cell) != 0) return;
    const Vector3 velocity = settings.advection->at(grid, cell);
    for (int axis = 0; axis < 3; ++axis) sums[axis] += velocity[axis];
    sums[3] += norm(velocity);
  });
  ranks::sum(sums);
  const Vector3 given{sums[0], sums[1], sums[2]};
  const FaceRates<double> rates = flow.rates();
  const auto kept = reduce_cells<Reduction<1>>(
      "kernos::diffusion::mean_flow", grid.owned,
      KOKKOS_LAMBDA(const Index3& cell, Reduction<1>& partial) {
        for (int face = 0; face < face_count; ++face) {
          partial.sum[0] += rates.at(layout, site_at(layout, cell), face) / 2 *
                            grid.spacing[axis_of(face)] * given[axis_of(face)];
        }
      });
  const double factor = dot(given, given) / kept.over_ranks().sum[0];
  if (norm(given) < 0.2 * sums[3] || !(0 < factor && factor < 2)) return;
  flow.projection.factor = factor;
  flow.fastest *= factor;
  for (const Array<double>& array : flow.arrays) {
    for_each_index(
        "kernos::diffusion::scale_flow", std::ssize(array),
        KOKKOS_LAMBDA(std::int64_t k) { array(k) *= factor; });
  }
}

Flow<double> project(const Settings& settings) {
  const Grid& grid = settings.grid;
  Model<double> model(potential_problem(settings));
  const Array<double> gains = model.source_field();
  Flow<double> flow = interpolate(settings, model, gains);
  const Array<double> ports = port_rates(settings, model.layout());
  const bool has_inlets = settle_inlets(settings, model, flow.rates(), ports);
  const Reduction<1, 2> before = survey(flow.rates(), grid, model.layout(), ports, gains);
  flow.fastest = before.maximum[1];
  if (before.maximum[0] <= 1e-15 * flow.fastest) return flow;

  const Array<double> potential =
      allocate_zeros<double>("kernos::diffusion::potential", model.layout().size);
  const Equation equation{grid.owned, model.view()};
  EquationSolver(equation, model).solve(equation, potential.data(), {1e-12, 500});
  add_gradient(flow.rates(), model, potential);
  const Reduction<1, 2> after = survey(flow.rates(), grid, model.layout(), ports, gains);
  flow.fastest = after.maximum[1];
  flow.projection.correction = std::sqrt(measure_correction(model, potential) / before.sum[0]);
  if (settings.advection->field && !has_inlets) restore_mean(flow, settings, model.layout());
  return flow;
}

Flow<float> narrowed(const Flow<double>& exact, const Settings& settings) {
  const Grid& grid = settings.grid;
  const Layout from = layout_for(settings, sizeof(double));
  const Layout to = layout_for(settings, sizeof(float));
  Flow<float> flow = allocate_flow<float>(grid, to);
  flow.projection = exact.projection;
  flow.fastest = exact.fastest;
  const FaceRates<double> source = exact.rates();
  const FaceRates<float> target = flow.rates();
  const Exchange halo(routes_across_faces(grid, to), sizeof(float));
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    for_each_face(
        to, grid.owned, axis, KOKKOS_LAMBDA(const Site& site, int face) {
          const Site same = site_at(from, site.index[0], site.index[1], site.index[2]);
          target.at(to, site, face) = static_cast<float>(source.at(from, same, face));
        });
    halo.fill_ghosts(target.arrays[axis]);
  }
  wait_for_device();
  return flow;
}

}  // namespace

Array<std::uint8_t> find_passages(const Settings& settings, const Layout& layout,
                                  const linear::RowLayout& listed) {
  const Model<double> model(potential_problem(settings));
  const ModelView<double> view = model.view();
  const auto any_values = allocate_zeros<double>("kernos::diffusion::potential", view.layout.size);
  auto passages = allocate_zeros<std::uint8_t>("kernos::diffusion::passages", layout.size);
  unsigned open = 0;
  for (int face = 0; face < face_count; ++face)
    open |= settings.passes_flow(face) ? bit_of(face) : 0;
  const int faces = 2 * settings.grid.dimensions;
  for_each_cell(
      "kernos::diffusion::find_passages", settings.grid.owned, KOKKOS_LAMBDA(const Index3& cell) {
        const Site site = site_at(view.layout, cell);
        unsigned bits = site.faces & open;
        for (int face = 0; face < faces; ++face) {
          if ((site.faces & bit_of(face)) == 0 &&
              driven_through(view, site, face, any_values.data(), true) != 0)
            bits |= bit_of(face);
        }
        if (bits == 0 || view.medium.place(site.offset).label != 0) return;
        if (listed.number_of(layout.offset_of(cell)) < 0) bits |= is_whole_bit;
        if ((site.faces & open) != 0) bits |= is_on_open_bit;
        passages(layout.offset_of(cell)) = static_cast<std::uint8_t>(bits);
      });
  wait_for_device();
  return passages;
}

template <>
Flow<double> project_flow(const Settings& settings) {
  return project(settings);
}

template <>
Flow<float> project_flow(const Settings& settings) {
  return narrowed(project(settings), settings);
}

}  // namespace kernos::diffusion
