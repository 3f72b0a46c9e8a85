// The finite-volume model as kernels see it, and the loops over its nodes.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/diffusion/laws/laws.hpp"
#include "kernos/diffusion/model/borders.hpp"
#include "kernos/diffusion/model/faces.hpp"

namespace kernos::diffusion {

// What enters a cell through one of its faces, per volume, is rate * difference.
struct Link {
  double rate = 0;
  double difference = 0;

  KERNOS_INLINE double inflow() const { return rate * difference; }
};

// The same for any border of a node, with what lies beyond it.
struct Crossing : Link {
  double gain = 0;          // that enters whatever the value
  std::int64_t other = -1;  // the node beyond it, if there is one
  int face = Border::inside;
  int label = 0;
  int condition = WallForm::closed;
  Vector3 normal{};
  double area = 0;
  double near = 0;

  KERNOS_INLINE double inflow() const { return rate * difference + gain; }
  KERNOS_INLINE bool is_on_domain() const { return 0 <= condition && condition < face_count; }
};

template <class Real>
struct ModelView {
  Layout layout;
  MediumView<Real> medium;
  FaceRules<Real> faces;
  const Real* sources = nullptr;  // by cell or by label
  bool has_source_field = false;
  Vector3 fall{};  // from each cell to the next, of a ramp that is added to the stored field
  Real datum = 0;  // likewise, in all cells
  Vector3 spacing{};
  NodeView nodes{};
  BorderView<Real> borders{};
  EnthalpyView enthalpies{};
  const Real* sinks = nullptr;  // by cell: what a source loses for each unit of the value

  KERNOS_INLINE Real source(const Place& own) const {
    if (sources == nullptr) return 0;
    return read_only(sources[has_source_field ? own.offset : own.label]);
  }

  // Per volume.
  KERNOS_INLINE double heat(const Place& own, double value) const {
    return enthalpies.has(own.label) ? enthalpies.of(own.label).heat(value)
                                     : static_cast<double>(medium.capacity(own)) * value;
  }

  // What the node loses within itself, per volume and for each unit of its value.
  template <Storage Known = Storage::any>
  KERNOS_INLINE Real loss(const Place& own) const {
    const Real decay = medium.template capacity<Known>(own) * medium.template decay<Known>(own);
    return sinks == nullptr ? decay : decay + sinks[own.offset];
  }

  // For a driven face that the cell touches.
  KERNOS_INLINE FaceCell<Real> on_face(const Site& site, int face) const {
    const std::array<int, 3>& at = site.index;
    return faces.cells[face][layout.offset_on_face(axis_of(face), at[0], at[1], at[2])];
  }

  // With no rate for any other.
  KERNOS_INLINE FaceCell<Real> face_cell(const Site& site, int face) const {
    return (site.faces & faces.driven & bit_of(face)) != 0 ? on_face(site, face) : FaceCell<Real>{};
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Link link(const Site& site, int face, const Real* field) const {
    const auto value = static_cast<double>(field[site.offset]);
    const double rise = is_high(face) ? -fall[axis_of(face)] : fall[axis_of(face)];
    if ((site.faces & bit_of(face)) != 0) {
      const FaceCell<Real> outside = face_cell(site, face);
      return {
          static_cast<double>(outside.rate),
          static_cast<double>(outside.given) - (faces.feedback[face] != 0 ? value : 0) + rise / 2};
    }
    return {static_cast<double>(
                medium.template exchange<Known>(face, medium.template place<Known>(site.offset),
                                                medium.template place<Known>(site.beyond(face)))),
            static_cast<double>(field[site.beyond(face)]) - value + rise};
  }

  // Calls visit(crossing) for each border of a node.
  template <class Visit>
  KERNOS_INLINE void visit_borders(const Node& node, const Real* field, const Visit& visit) const {
    if (node.row >= 0) return visit_listed(node, field, visit);
    unroll<face_count>([&](auto face) {
      const double size = spacing[axis_of(face)];
      Crossing crossing{link(node, face, field),
                        0,
                        node.beyond(face),
                        face,
                        medium.place(node.beyond(face)).label,
                        WallForm::closed,
                        {},
                        1 / size,
                        size / 2};
      crossing.normal[axis_of(face)] = is_high(face) ? 1 : -1;
      if ((node.faces & bit_of(face)) != 0) {
        crossing.other = -1;
        crossing.condition = face;
        if (faces.feedback[face] == 0) {
          crossing.gain = crossing.inflow();
          crossing.rate = 0;
        }
      }
      visit(crossing);
    });
  }

  template <class Visit>
  KERNOS_INLINE void visit_listed(const Node& node, const Real* field, const Visit& visit) const {
    const NodeForm& form = nodes.form(node.row);
    const auto value = static_cast<double>(field[node.offset]);
    for (int k = 0; k < form.links + form.walls; ++k) {
      const int wall = k - form.links;
      const Border& border = wall < 0
                                 ? static_cast<const Border&>(nodes.link_forms[form.first_link + k])
                                 : nodes.wall_forms[form.first_wall + wall];
      Crossing crossing{{},
                        0,
                        -1,
                        border.face,
                        border.label,
                        WallForm::closed,
                        as_vector(border.normal),
                        static_cast<double>(border.area),
                        static_cast<double>(border.near)};
      const double rise = border.face == Border::inside ? 0 : -dot(fall, crossing.normal);
      if (wall < 0) {
        const int number = nodes.rows[node.row].first_link + k;
        crossing.other = nodes.others[number];
        crossing.rate = static_cast<double>(borders.weights[number]);
        crossing.difference = static_cast<double>(field[crossing.other]) - value + rise;
      } else if (wall < form.open_walls) {
        const WallState<Real>& state = borders.walls[nodes.first_walls[node.row] + wall];
        crossing.condition = nodes.wall_forms[form.first_wall + wall].condition;
        crossing.rate = static_cast<double>(state.rate);
        crossing.difference = static_cast<double>(state.given) - value + rise / 2;
        crossing.gain = static_cast<double>(state.gain);
      }
      visit(crossing);
    }
  }
};

// These call body(node) or body(node, partial) for the nodes in a box of owned cells. Whole cells
// have a kernel to themselves, from which all that is for listed ones drops out.
template <class Real, class Body>
void for_each_node(const std::string& label, const ModelView<Real>& model, const Box& box,
                   const Body& body) {
  const Layout layout = model.layout;
  const NodeView nodes = model.nodes;
  for_each_cell(
      label, box, KOKKOS_LAMBDA(const Index3& cell) {
        const Site site = site_at(layout, cell);
        if (nodes.number_of(site.offset) < 0) body(Node{site});
      });
  for_each_index(
      label, nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Node node = nodes.node(layout, static_cast<int>(row));
        if (box.contains(cell_of(layout, node))) body(node);
      });
}

template <class Result, class Real, class Body>
Result reduce_listed(const std::string& label, const ModelView<Real>& model, const Box& box,
                     const Body& body) {
  const Layout layout = model.layout;
  const NodeView nodes = model.nodes;
  return reduce_indices<Result>(
      label, nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row, Result & partial) {
        const Node node = nodes.node(layout, static_cast<int>(row));
        if (box.contains(cell_of(layout, node))) body(node, partial);
      });
}

template <class Result, class Real, class Body>
Result reduce_whole(const std::string& label, const ModelView<Real>& model, const Box& box,
                    const Body& body) {
  const Layout layout = model.layout;
  const linear::RowLayout listed = model.nodes;
  return reduce_cells<Result>(
      label, box, KOKKOS_LAMBDA(const Index3& cell, Result& partial) {
        const Site site = site_at(layout, cell);
        if (listed.number_of(site.offset) < 0) body(Node{site}, partial);
      });
}

// Over all ranks.
template <class Result, class Real, class Body>
Result reduce_nodes(const std::string& label, const ModelView<Real>& model, const Box& box,
                    const Body& body) {
  auto total = reduce_whole<Result>(label, model, box, body);
  total.join(reduce_listed<Result>(label, model, box, body));
  return total.over_ranks();
}

}  // namespace kernos::diffusion
