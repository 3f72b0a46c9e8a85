#include "kernos/lbm/storage/fluid_index.hpp"

namespace kernos::lbm {

Array<FluidWord> mark_fluid(const Layout& layout, const geometry::LabelView& labels) {
  Array<FluidWord> words = allocate_zeros<FluidWord>("kernos::lbm::fluid_words",
                                                     divide_up<std::int64_t>(layout.size, 32));
  Box runs = labels.box;
  runs.high[0] = runs.low[0] + divide_up<std::int64_t>(runs.extent(0), 32);
  for_each_index(
      "kernos::lbm::mark_fluid", runs.size(), KOKKOS_LAMBDA(std::int64_t run) {
        Index3 cell = runs.cell_at(run);
        cell[0] = runs.low[0] + 32 * (cell[0] - runs.low[0]);
        const std::int64_t first = layout.offset_of(cell);
        std::uint64_t bits = 0;
        for (int k = 0; k < 32 && cell[0] < labels.box.high[0]; ++k, ++cell[0])
          bits |= std::uint64_t{labels(cell) == 0 ? 1U : 0U} << (first % 32 + k);
        for (std::int64_t word = first / 32; bits != 0; ++word, bits >>= 32U)
          Kokkos::atomic_fetch_or(&words(word).fluid, static_cast<std::uint32_t>(bits));
      });
  return words;
}

std::int64_t number_fluid(const Array<FluidWord>& words) {
  return number_entries<FluidWord, &FluidWord::before>(
      words, KOKKOS_LAMBDA(const FluidWord& word) { return count_bits(word.fluid); });
}

}  // namespace kernos::lbm
