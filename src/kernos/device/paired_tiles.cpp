#include "kernos/device/paired_tiles.hpp"

namespace kernos {
namespace {

// The widest among those that leave the fewest threads idle.
int best_width(const Extents& cells, int threads) {
  const auto covered = [&](int width) {
    return std::int64_t{divide_up(cells[0], width)} * divide_up(cells[1], threads / width);
  };
  int best = threads;
  for (int width = threads / 2; width >= PairedTiles::warp; width /= 2) {
    if (covered(width) < covered(best)) best = width;
  }
  return best;
}

}  // namespace

PairedTiles::PairedTiles(const Box& box, int threads, int spacing)
    : low(extents_of({{}, box.low})),
      high(extents_of({{}, box.high})),
      width_bits(std::countr_zero(static_cast<unsigned>(best_width(extents_of(box), threads)))),
      height(threads >> width_bits),
      counts{divide_up(high[0] - low[0], 1 << width_bits), divide_up(high[1] - low[1], height),
             high[2] - low[2]} {
  // A low strip stays in the cache, but its edges come from memory twice. Timed on an H100.
  const int wanted = std::max({32 / counts[0], 8 / height, 2});
  const int rows = counts[1] + 1;
  strip = divide_up(rows, std::max(counts[1] / wanted, 1));
  positions = divide_up(rows, strip) * strip * counts[2] * counts[0];
  lag = ((counts[2] > 1 ? strip : 0) + 2) * counts[0] + spacing;
}

HeldWarps::HeldWarps(const PairedTiles& tiles)
    : tiles_(tiles),
      bits_(static_cast<std::size_t>(tiles.counts[0]) * tiles.counts[1] * tiles.counts[2]) {}

void HeldWarps::hold(const Box& cells) {
  const Index3 low{tiles_.low[0], tiles_.low[1], tiles_.low[2]};
  const Box held = shifted(overlap(cells, {low, {tiles_.high[0], tiles_.high[1], tiles_.high[2]}}),
                           negated(low));
  if (held.size() == 0) return;
  const int width = 1 << tiles_.width_bits;
  visit_rows(held, [&](const Index3& first, std::int64_t length) {
    const auto [begin, y, z] = extents_of({{}, first});
    for (int x = begin - begin % PairedTiles::warp; x < begin + length; x += PairedTiles::warp) {
      const int thread = y % tiles_.height * width + x % width;
      bits_[tiles_.number_of({x / width, y / tiles_.height, z})] |=
          static_cast<std::uint8_t>(1U << thread / PairedTiles::warp);
    }
  });
}

std::vector<Extents> HeldWarps::first_cells() const {
  std::vector<Extents> cells;
  visit_cells({{}, {tiles_.counts[0], tiles_.counts[1], tiles_.counts[2]}},
              [&](const Index3& index) {
                const Extents tile = extents_of({{}, index});
                for (unsigned bits = bits_[tiles_.number_of(tile)]; bits != 0; bits &= bits - 1)
                  cells.push_back(tiles_.cell_of(tile, PairedTiles::warp * std::countr_zero(bits)));
              });
  return cells;
}

}  // namespace kernos
