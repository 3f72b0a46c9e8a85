#include "kernos/lbm/moments/border_tables.hpp"

#include <numeric>

#include "kernos/lbm/storage/strides.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::lbm {
namespace {

// The last entry lies past the layout, and so counts all border cells.
std::vector<CellMarks> mark_cells(const Settings& settings, const Layout& layout,
                                  const Obstacles* obstacles) {
  std::vector<CellMarks> marks(divide_up<std::int64_t>(layout.size, 32) + 1);
  const auto mark = [&](std::uint32_t CellMarks::*kind, std::int64_t offset) {
    marks[offset / 32].*kind |= 1U << offset % 32;
  };
  for (int face = 0; face < face_count; ++face) {
    visit_cells(settings.is_boundary(face) ? settings.grid.cells_on(face) : Box{},
                [&](const Index3& cell) { mark(&CellMarks::border, layout.offset_of(cell)); });
  }
  if (obstacles != nullptr && !obstacles->labels.values().empty()) {
    const geometry::Labels& labels = obstacles->labels;
    visit_rows(labels.box(), [&](const Index3& first, std::int64_t length) {
      const std::uint8_t* const row = &labels.values()[labels.box().offset_of(first)];
      for (std::int64_t x = 0; x < length; ++x) {
        if (row[x] != 0) mark(&CellMarks::solid, layout.offset_of(first) + x);
      }
    });
    for (const Link& link : obstacles->links.list) mark(&CellMarks::border, link.fluid);
  }
  std::uint32_t count = 0;
  for (CellMarks& word : marks) {
    word.border &= ~word.solid;
    word.uncommon = word.solid | word.border;
    word.before = count;
    count += std::popcount(word.border);
  }
  return marks;
}

}  // namespace

BorderTables::BorderTables(const Settings& settings, const Obstacles& obstacles) {
  const Layout layout(settings.grid, bytes_of(settings.precision));
  marks = mark_cells(settings, layout, &obstacles);
  cells.reserve(marks.back().before);
  for (std::int64_t word = 0; word < std::ssize(marks); ++word) {
    for (std::uint32_t bits = marks[word].border; bits != 0; bits &= bits - 1)
      cells.push_back(layout.local(layout.cell_at(32 * word + std::countr_zero(bits))));
  }

  // A counting sort by cell. A link through a slip face only bounces.
  const std::vector<Link>& list = obstacles.links.list;
  const auto cell_of = [&](const Link& link) {
    const CellMarks& word = marks[link.fluid / 32];
    return word.before + std::popcount(word.border & ((1U << link.fluid % 32) - 1));
  };
  first_links.resize(cells.size() + 1);
  for (const Link& link : list) first_links[cell_of(link)] += link.via_mirror ? 0 : 1;
  std::partial_sum(first_links.begin(), first_links.end(), first_links.begin());
  links.resize(first_links.back());
  for (std::uint32_t k = 0; k < list.size(); ++k) {
    if (!list[k].via_mirror) links[--first_links[cell_of(list[k])]] = k;
  }
  const bool absorbs = std::ranges::any_of(settings.faces, &Face::absorbing_cells);
  if (cells.empty() && settings.bodies.empty() && !absorbs) marks.clear();
}

double memory_for_moments(const Settings& settings, const Obstacles* obstacles) {
  const std::int64_t value_bytes = bytes_of(settings.precision);
  const Layout layout(settings.grid, value_bytes);
  std::int64_t borders = 0;
  std::int64_t bytes = layout.size / 2;
  if (obstacles == nullptr) {
    for (int face = 0; face < face_count; ++face)
      borders += settings.is_boundary(face) ? settings.grid.cells_on(face).size() : 0;
  } else {
    borders = mark_cells(settings, layout, obstacles).back().before;
    bytes += 4 * std::ssize(obstacles->links.list);
  }
  // A route keeps an index and a value for each entry, on the way out and on the way in.
  for (const Neighbour& neighbour : neighbours_of(settings.grid))
    bytes += 2 * (8 + value_bytes) * stored_moment_count * neighbour.ghosts.size();
  return static_cast<double>(bytes + borders * (16 + 12 * value_bytes)) +
         2.0 * stored_moment_count *
             static_cast<double>(value_bytes * array_stride(layout.size, value_bytes));
}

}  // namespace kernos::lbm
