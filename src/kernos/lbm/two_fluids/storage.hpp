// The arrays of two fluids, and their halos.
#pragma once

#include "kernos/device/exchange.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/lbm/storage/strides.hpp"
#include "kernos/lbm/two_fluids/walls.hpp"

namespace kernos::two_fluids {

template <class Lattice, class Real>
class Storage {
 public:
  using Cells = CellArrays<Lattice::dimensions, Real>;
  using Contours = ContourArrays<Lattice::dimensions, Real>;

  Storage(const Settings& settings, const geometry::Labels& labels)
      : grid_(settings.flow.grid),
        layout_(grid_, sizeof(Real)),
        labels_(to_device("kernos::two_fluids::labels", labels.values())),
        words_(settings.flow.is_sparse ? lbm::mark_fluid(layout_, label_view())
                                       : Array<lbm::FluidWord>()),
        count_(settings.flow.is_sparse ? lbm::number_fluid(words_) : layout_.size),
        stride_(divide_up<std::int64_t>(lbm::array_stride(count_, sizeof(Real)), 32) * 32),
        open_(allocate_zeros<std::uint32_t>("kernos::two_fluids::open", count_ + margin)),
        neighbours_(allocate_zeros<std::uint32_t>(
            "kernos::two_fluids::neighbours",
            settings.flow.is_sparse ? (Lattice::size - 1) * count_ : 0)),
        values_(allocate_zeros<Real>("kernos::two_fluids::cells",
                                     2 * ((Cells::count + Contours::count) * stride_ + margin))),
        cell_halo_(routes(labels, now().arrays), sizeof(Real)),
        contour_halo_(routes(labels, contours().arrays), sizeof(Real)) {}

  Places<Lattice> places() const {
    return {layout_, label_view(), {data_of(words_)}, count_, open_.data(), neighbours_.data()};
  }
  Cells now() const { return {{entry(now_ * Cells::count), stride_}}; }
  Cells next() const { return {{entry((1 - now_) * Cells::count), stride_}}; }
  Contours contours() const { return {{entry(2 * Cells::count), stride_}}; }
  Contours walls() const { return {{entry(2 * Cells::count + Contours::count), stride_}}; }

  void share_cells() const { cell_halo_.fill_ghosts(now().arrays.values); }
  void share_contours() const { contour_halo_.fill_ghosts(contours().arrays.values); }

  // Makes the next copy the present one.
  void turn() {
    now_ = 1 - now_;
    share_cells();
  }

  void find_walls(const Settings& settings, const std::vector<CutCell>& cut_cells,
                  const std::vector<WallTilt>& wall_tilts) const {
    using Finder = WallFinder<Lattice, Real>;
    const Array<double> cotangents =
        to_device("kernos::two_fluids::cotangents", Finder::cotangents_of(settings));
    const Array<CutCell> cuts = to_device("kernos::two_fluids::cut_cells", cut_cells);
    const Array<WallTilt> tilts = to_device("kernos::two_fluids::wall_tilts", wall_tilts);
    const Finder finder(places(), settings.flow, cotangents.data());
    const geometry::LabelView label = label_view();
    const Contours rough = contours(), smooth = walls();
    for_each_cell(
        "kernos::two_fluids::find_walls", grid_.owned, KOKKOS_LAMBDA(const Index3& cell) {
          if (label(cell) == 0) finder.survey({cell}, rough, smooth);
        });
    for_each_index(
        "kernos::two_fluids::find_thin_walls", std::ssize(cuts),
        KOKKOS_LAMBDA(std::int64_t k) { finder.survey(cuts(k), rough, smooth); });
    for_each_index(
        "kernos::two_fluids::tilt_walls", std::ssize(tilts),
        KOKKOS_LAMBDA(std::int64_t k) { finder.tilt(tilts(k), rough); });
    share_contours();
    for_each_cell(
        "kernos::two_fluids::smooth_walls", grid_.owned, KOKKOS_LAMBDA(const Index3& cell) {
          if (label(cell) == 0) finder.smooth(cell, rough, smooth);
        });
    wait_for_device();
  }

 private:
  // A closed link, or a CPU's last vector, may reach just outside an array.
  static constexpr std::int64_t margin = 32;

  geometry::LabelView label_view() const { return {grid_.with_ghosts(), data_of(labels_)}; }
  Real* entry(int first) const { return values_.data() + margin + first * stride_; }

  template <int Count>
  std::vector<Route> routes(const geometry::Labels& labels,
                            const lbm::CellArrays<Real, Count>& arrays) const {
    std::vector<Route> list;
    const std::vector<Neighbour> peers = neighbours_of(grid_);
    const std::vector<lbm::FluidWord> words =
        peers.empty() ? std::vector<lbm::FluidWord>() : to_host(words_);
    Places<Lattice> on_host = places();
    on_host.index.words = words.empty() ? nullptr : words.data();
    const auto entries_of = [&](const Box& box) {
      std::vector<std::int64_t> entries;
      for (int k = 0; k < Count; ++k) {
        visit_cells(box, [&](const Index3& cell) {
          if (labels(cell) == 0)
            entries.push_back(&arrays(k, on_host.place_of(cell)) - arrays.values);
        });
      }
      return entries;
    };
    list.reserve(peers.size());
    for (const Neighbour& peer : peers)
      list.push_back({peer, entries_of(peer.owned), entries_of(peer.ghosts)});
    return list;
  }

  Grid grid_;
  Layout layout_;
  Array<std::uint8_t> labels_;
  Array<lbm::FluidWord> words_;
  std::int64_t count_, stride_;
  Array<std::uint32_t> open_, neighbours_;
  Array<Real> values_;
  int now_ = 0;
  Exchange cell_halo_, contour_halo_;
};

}  // namespace kernos::two_fluids
