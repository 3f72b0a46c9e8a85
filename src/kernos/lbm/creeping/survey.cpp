#include "kernos/lbm/creeping/survey.hpp"

#include "kernos/device/transfer.hpp"
#include "kernos/device/union_find.hpp"
#include "kernos/geometry/percolation.hpp"

namespace kernos::lbm {
namespace {

// The true area behind a cell's closed faces. Each is tilted as the cells around it suggest, which
// takes off the 50% that a staircase has too much.
KERNOS_INLINE float wall_area(const Pore& pore) {
  float area = 0;
  unroll<face_count>([&](auto face) {
    if (pore.is_open(direction_through(face))) return;
    std::array<int, 3> rise{};
    for_each_link([&](auto i) {
      constexpr unsigned aside = crossed<D3Q19, i> & ~bit_of(face);
      constexpr int side = std::countr_zero(aside);
      if constexpr (std::has_single_bit(aside) && axis_of(side) != axis_of(face))
        rise[axis_of(side)] += pore.is_open(i) ? 0 : (is_high(side) ? 1 : -1);
    });
    const auto squares =
        static_cast<float>(rise[0] * rise[0] + rise[1] * rise[1] + rise[2] * rise[2]);
    area += std::sqrt(4 + squares) /
            static_cast<float>(2 + std::abs(rise[0]) + std::abs(rise[1]) + std::abs(rise[2]));
  });
  return area;
}

Array<int> start_parts(std::int64_t count) {
  Array<int> parts = allocate<int>("kernos::creeping::parts", count);
  for_each_index(
      "kernos::creeping::start_parts", count,
      KOKKOS_LAMBDA(std::int64_t k) { parts(k) = static_cast<int>(k); });
  return parts;
}

// Through faces within the rank's box, or else along every link.
void unite_pores(const PoreView& pores, bool along_all, int* parts) {
  for_each_pore(
      "kernos::creeping::unite", pores, KOKKOS_LAMBDA(const Pore& pore) {
        for_each_link([&](auto i) {
          const bool leaves = (crossed<D3Q19, i> & pore.ends()) != 0;
          const bool is_face = i <= face_count;
          // Within the box, one end of a link does it for both.
          if (pore.is_open(i) && (leaves ? along_all : i % 2 == 0 && is_face != along_all))
            unite(parts, pore.number, pores.neighbour<i>(pore));
        });
      });
  for_each_index(
      "kernos::creeping::name_parts", pores.count,
      KOKKOS_LAMBDA(std::int64_t k) { link_to_root(parts, k); });
}

void list_parts(const PoreView& pores, const int* parts, const Box& layer, int face,
                std::int64_t* listed) {
  gather_box<std::int64_t>(
      layer, 1,
      KOKKOS_LAMBDA(const Index3& cell, std::int64_t* part) {
        const std::int64_t offset = pores.layout.offset_of(cell);
        *part = geometry::no_part;
        if (!pores.index.holds(offset)) return;
        const Pore pore = pores[pores.index.number(offset)];
        if (pore.is_open(direction_through(face))) *part = parts[pore.number];
      },
      listed);
}

// Gives each pore the marks of all in its part. Returns how many the owned pores of all ranks have.
double spread_marks(const PoreView& pores, const int* parts, unsigned* marks) {
  for_each_index(
      "kernos::creeping::gather_marks", pores.count, KOKKOS_LAMBDA(std::int64_t k) {
        if ((marks[k] & ~marks[parts[k]]) != 0) Kokkos::atomic_fetch_or(&marks[parts[k]], marks[k]);
      });
  const auto total = reduce_pores<Reduction<1>>(
      "kernos::creeping::spread_marks", pores,
      KOKKOS_LAMBDA(const Pore& pore, Reduction<1>& partial) {
        if (parts[pore.number] != pore.number) marks[pore.number] = marks[parts[pore.number]];
        partial.sum[0] += count_bits(marks[pore.number]);
      });
  return total.sum[0];
}

PoreSpace measure_space(const PoreView& pores, const unsigned* marks, const Grid& grid) {
  const auto [sums, unused] = reduce_pores<Reduction<5>>(
      "kernos::creeping::measure_space", pores,
      KOKKOS_LAMBDA(const Pore& pore, Reduction<5>& partial) {
        for (int axis = 0; axis < 3; ++axis) partial.sum[axis] += marks[pore.number] >> axis & 1U;
        partial.sum[3] += marks[pore.number] != 0 ? 1 : 0;
        partial.sum[4] += static_cast<double>(wall_area(pore));
      });
  const auto cells = static_cast<double>(grid.domain().size());
  return {sums[4] / cells / grid.spacing[0],
          sums[3] / cells,
          {sums[0] / cells, sums[1] / cells, sums[2] / cells}};
}

Array<FluidWord> marked_along(const Array<FluidWord>& all, const unsigned* marks, int axis) {
  Array<FluidWord> words = allocate<FluidWord>("kernos::creeping::flowing", std::ssize(all));
  for_each_index(
      "kernos::creeping::keep_flowing", std::ssize(all), KOKKOS_LAMBDA(std::int64_t k) {
        auto [left, number] = all(k);
        std::uint32_t kept = 0;
        for (; left != 0; left &= left - 1)
          kept |= (marks[number++] >> axis & 1U) * (left & (0 - left));
        words(k) = {kept, 0};
      });
  wait_for_device();
  return words;
}

Array<FluidWord> all_fluid(const Sample& sample) {
  const Array<std::uint8_t> labels = to_device("kernos::creeping::labels", sample.labels.values());
  Array<FluidWord> words = mark_fluid(layout_of(sample), {sample.labels.box(), data_of(labels)});
  wait_for_device();
  return words;
}

}  // namespace

Survey survey_pores(const Sample& sample) {
  const Grid& grid = sample.settings.grid;
  const Array<FluidWord> all = all_fluid(sample);
  // With mirrors all round, the domain's own faces are no surface.
  const Pores pores(sample, all, ~0U);
  const Array<int> parts = start_parts(pores.count());
  unite_pores(pores.view(), false, parts.data());
  const auto parts_on = [&](int face, std::int64_t* listed) {
    list_parts(pores.view(), parts.data(), grid.layer_on(face), face, listed);
  };
  // A bit for each axis along which the pore is connected.
  const Array<unsigned> marks = allocate_zeros<unsigned>("kernos::creeping::marks", pores.count());
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const std::vector<std::int64_t> roots = geometry::percolating_parts(grid, parts_on, axis);
    std::vector<unsigned> values = gather_list(marks.data(), roots);
    for (unsigned& value : values) value |= 1U << axis;
    scatter_list(marks.data(), roots, values);
  }
  const auto spread = [&] { return spread_marks(pores.view(), parts.data(), marks.data()); };
  double marked = spread();
  Survey survey{measure_space(pores.view(), marks.data(), grid), {}};

  unite_pores(pores.view(), true, parts.data());
  for (double before = -1; marked > before;) {
    pores.halo().fill_ghosts(marks.data());
    before = std::exchange(marked, spread());
  }
  pores.halo().fill_ghosts(marks.data());
  for (int axis = 0; axis < grid.dimensions; ++axis)
    survey.flowing[axis] = marked_along(all, marks.data(), axis);
  return survey;
}

}  // namespace kernos::lbm
