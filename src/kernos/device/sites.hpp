// Loops for 7-point stencils: each cell comes with the way to its six neighbours.
#pragma once

#include "kernos/core/layout.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {

struct Site {
  std::array<int, 3> index;  // local
  std::int64_t offset;
  std::array<std::int64_t, face_count> steps;  // 0 where the neighbour is the cell itself
  unsigned faces;                              // the bounded ones that it touches

  KERNOS_INLINE std::int64_t beyond(int face) const { return offset + steps[face]; }
  KERNOS_INLINE int colour() const { return (index[0] + index[1] + index[2]) % 2; }
};

KERNOS_INLINE Site site_at(const Layout& layout, int x, int y, int z) {
  const std::array<Axis, 3>& axes = layout.axes;
  return {{x, y, z},
          layout.offset(x, y, z),
          {axes[0].down(x), axes[0].up(x), axes[1].down(y), axes[1].up(y), axes[2].down(z),
           axes[2].up(z)},
          axes[0].faces_at(x) | axes[1].faces_at(y) | axes[2].faces_at(z)};
}

KERNOS_INLINE Site site_at(const Layout& layout, const Index3& cell) {
  const std::array<int, 3> index = layout.local(cell);
  return site_at(layout, index[0], index[1], index[2]);
}

namespace detail {

// Takes every `Stride`th cell of a row, starting at the first one of the colour.
template <int Stride, class Body>
struct SiteKernel {
  Body body;
  Layout layout;
  std::array<int, 3> low;
  int x_end;
  int colour;
  unsigned wanted_faces;

  struct Row {
    Site first;
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int row_y, int row_z) const {
    const int y = low[1] + row_y;
    const int z = low[2] + row_z;
    const int x = low[0] + (low[0] + y + z + colour) % Stride;
    const unsigned touched = layout.axes[1].faces_at(y) | layout.axes[2].faces_at(z);
    const int inner_end = std::min(x_end, layout.axes[0].cells - 1);
    return {site_at(layout, x, y, z), 1,
            (touched & wanted_faces) == 0 ? divide_up(inner_end - x, Stride) : 0};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int k, Where /*where*/) const {
    Site site = in.first;
    site.index[0] += Stride * k;
    if constexpr (Where::value) {
      site.offset += Stride * k;
      site.steps[0] = -1;
      site.steps[1] = 1;
      site.faces = 0;
      body(site);
    } else if (site.index[0] < x_end) {
      body(site_at(layout, site.index[0], site.index[1], site.index[2]));
    }
  }
};

template <int Stride, class Body>
void sweep_sites(const std::string& label, const Layout& layout, const Box& box, int colour,
                 unsigned wanted_faces, const Body& body) {
  if (box.size() == 0) return;
  const std::array<int, 3> low = layout.local(box.low);
  const std::array<int, 3> high = layout.local(box.high);
  sweep(label, {divide_up(high[0] - low[0], Stride), high[1] - low[1], high[2] - low[2]},
        SiteKernel<Stride, Body>{body, layout, low, high[0], colour, wanted_faces}, {256, 64}, 32);
}

}  // namespace detail

// Calls body(site) for the cells of a box. Site::faces is only sure to hold `wanted_faces`.
template <class Body>
void for_each_site(const std::string& label, const Layout& layout, const Box& box,
                   unsigned wanted_faces, const Body& body) {
  detail::sweep_sites<1>(label, layout, box, 0, wanted_faces, body);
}

// The same for one colour of a chessboard, with no faces.
template <class Body>
void for_each_site_of_colour(const std::string& label, const Layout& layout, const Box& box,
                             int colour, const Body& body) {
  detail::sweep_sites<2>(label, layout, box, colour, 0, body);
}

}  // namespace kernos
