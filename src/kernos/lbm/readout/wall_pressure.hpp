// A viewer that samples the pressure on a body's surface interpolates between fluid and solid
// cells. So a solid cell beside the fluid shows the mean of its nearest fluid cells.
#pragma once

#include "kernos/device/transfer.hpp"
#include "kernos/lbm/readout/cell_view.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::lbm {

// The pressure of an owned cell. MeanValues gives its mean.
template <class Flow>
struct PressureNow {
  Flow flow;
  KERNOS_INLINE double operator()(const Index3& cell) const { return flow(cell).pressure; }
};

// The pressures of the ghost cells, across edges and corners too. There are none without bodies.
struct GhostPressures {
  Array<double> values;
  Array<std::int64_t> starts;  // by Peer::outgoing_tag

  template <class Pressure>
  GhostPressures(const Grid& grid, const geometry::LabelView& labels, const Pressure& pressure) {
    const std::vector<Neighbour> peers = neighbours_of(grid);
    if (peers.empty() || labels.values == nullptr) return;
    std::vector<std::vector<double>> outgoing;
    for (const Neighbour& peer : peers)
      read(pressure, peer.owned, outgoing.emplace_back(peer.owned.size()).data());
    std::vector<std::vector<double>> incoming = outgoing;
    trade(peers, outgoing, incoming);
    std::vector<double> all;
    std::vector<std::int64_t> firsts(27);
    for (std::size_t k = 0; k < peers.size(); ++k) {
      firsts[peers[k].outgoing_tag()] = std::ssize(all);
      all.insert(all.end(), incoming[k].begin(), incoming[k].end());
    }
    values = to_device("kernos::lbm::ghost_pressures", all);
    starts = to_device("kernos::lbm::ghost_starts", firsts);
  }

  template <class Pressure>
  static void read(const Pressure& pressure, const Box& box, double* target) {
    gather_box<double>(
        box, 1, KOKKOS_LAMBDA(const Index3& cell, double* value) { *value = pressure(cell); },
        target);
  }

  KERNOS_INLINE double at(const Box& owned, const Index3& ghost) const {
    Box piece = owned;
    int tag = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const int side = ghost[axis] < owned.low[axis] ? 0 : (ghost[axis] < owned.high[axis] ? 1 : 2);
      if (side != 1) piece.high[axis] = (piece.low[axis] = ghost[axis]) + 1;
      tag = 3 * tag + side;
    }
    return values(starts(tag) + piece.offset_of(ghost));
  }
};

template <class Output, class Pressure>
void read_continued(const Grid& grid, const geometry::LabelView& labels,
                    const GhostPressures& ghosts, const Pressure& pressure, const Box& box,
                    void* target) {
  gather_box<Output>(
      box, 1,
      KOKKOS_LAMBDA(const Index3& cell, Output* value) {
        double sum = 0;
        int count = 0;
        // For a solid cell: the neighbours across faces, or else edges, or else corners.
        for (int shell = labels(cell) == 0 ? 4 : 1; shell <= grid.dimensions && count == 0;
             ++shell) {
          for (int k = 0; k < 27; ++k) {
            const Index3 way{k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
            if (way[0] * way[0] + way[1] * way[1] + way[2] * way[2] != shell) continue;
            Index3 other = shifted(cell, way);
            for (int axis = 0; axis < 3; ++axis) {
              if (grid.periodic[axis] && !labels.box.contains(step_along(cell, axis, way[axis])))
                other[axis] -= way[axis] * grid.cells[axis];
            }
            if (!labels.box.contains(other) || labels(other) != 0) continue;
            sum += grid.owned.contains(other) ? pressure(other) : ghosts.at(grid.owned, other);
            ++count;
          }
        }
        *value = static_cast<Output>(count > 0 ? sum / count : pressure(cell));
      },
      target);
}

}  // namespace kernos::lbm
