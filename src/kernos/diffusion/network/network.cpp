#include "kernos/diffusion/network/network.hpp"

#include "kernos/core/errors.hpp"
#include "kernos/diffusion/network/patterns.hpp"
#include "kernos/ranks/host_threads.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

// Each thread takes one at a time, and cuts the layer of cells around it too.
std::vector<Box> blocks_of(const Grid& grid) {
  const Index3 size = grid.dimensions == 3 ? Index3{64, 32, 32} : Index3{256, 256, 1};
  Box numbers;
  for (int axis = 0; axis < 3; ++axis)
    numbers.high[axis] = divide_up(grid.owned.extent(axis), size[axis]);
  std::vector<Box> blocks;
  visit_cells(numbers, [&](const Index3& at) {
    const Index3 low = shifted(grid.owned.low, {at[0] * size[0], at[1] * size[1], at[2] * size[2]});
    blocks.push_back(overlap({low, shifted(low, size)}, grid.owned));
  });
  return blocks;
}

class BlockLister {
 public:
  BlockLister(const Settings& settings, std::span<const geometry::Shape> shapes,
              const Demands& demands, const Box& block, Network& part)
      : settings_(settings),
        grid_(settings.grid),
        demands_(demands),
        block_(block),
        around_{shifted(block.low, {-1, -1, -1}), shifted(block.high, {1, 1, 1})},
        cutter_(grid_, shapes, settings.medium.labels.get()),
        patterns_(settings, demands, cutter_, part),
        part_(part) {}

  void list() {
    std::vector<std::pair<Index3, int>> cut;
    for (const Box& box : boxes()) {
      cutter_.cut(box, [&](const Index3& cell, int kind) {
        if (kind >= demands_.labels) cut.emplace_back(cell, kind);
      });
    }
    std::map<Index3, std::vector<Port>> ports;
    if (settings_.advection) {
      for (const Port& port : settings_.advection->ports) {
        if (block_.contains(port.cell)) ports[port.cell].push_back(port);
      }
    }
    const bool has_pairs = demands_.has_pairs();
    if (cut.empty() && ports.empty() && !has_pairs && demands_.on_faces == 0) return;

    kinds_.assign(around_.size(), beyond_domain);
    for (const Box& box : boxes()) copy_labels(box);
    for (const auto& [cell, kind] : cut) kinds_[around_.offset_of(cell)] = kind;
    visit_cells(block_, [&](const Index3& cell) {
      const auto own = ports.find(cell);
      list_cell(cell, own == ports.end() ? std::span<const Port>() : own->second);
    });
    part_.owned_cells = std::ssize(part_.cells);
    for (const auto& [cell, kind] : cut) {
      if (!grid_.owned.contains(cell) && grid_.with_ghosts().contains(cell))
        add(cell, patterns_.ghost(kind));
    }
    patterns_.add_up();
    part_.is_overfull = cutter_.overfull() > 0;
  }

 private:
  // The block, and the layers beside it that exist.
  std::vector<Box> boxes() const {
    std::vector<Box> all{block_};
    for (int face = 0; face < 2 * grid_.dimensions; ++face) {
      const int axis = axis_of(face);
      Box layer = block_;
      layer.low[axis] = is_high(face) ? block_.high[axis] : block_.low[axis] - 1;
      layer.high[axis] = layer.low[axis] + 1;
      if (grid_.domain().contains(grid_.wrapped(layer.low))) all.push_back(layer);
    }
    return all;
  }

  void copy_labels(const Box& box) {
    const geometry::Labels* const labels = settings_.medium.labels.get();
    visit_rows(box, [&](const Index3& first, std::int64_t length) {
      int* const row = &kinds_[around_.offset_of(first)];
      if (labels == nullptr || labels->body_count() == 0) return void(std::fill_n(row, length, 0));
      const Index3 stored = labels->box().contains(first) ? first : grid_.wrapped(first);
      std::copy_n(&labels->values()[labels->box().offset_of(stored)], length, row);
    });
  }

  void list_cell(const Index3& cell, std::span<const Port> ports) {
    const int* const own = &kinds_[around_.offset_of(cell)];
    const std::array strides{std::int64_t{1}, around_.extent(0),
                             around_.extent(0) * around_.extent(1)};
    Neighbourhood kinds{};
    kinds.back() = *own;
    bool is_plain = *own < demands_.labels && ports.empty();
    for (int face = 0; face < 2 * grid_.dimensions; ++face) {
      const int other = kinds[face] = own[(is_high(face) ? 1 : -1) * strides[axis_of(face)]];
      if (other == *own || !is_plain) continue;
      is_plain = other == beyond_domain ? (demands_.on_faces & bit_of(face)) == 0
                                        : other < demands_.labels && !demands_(*own, other);
    }
    if (!is_plain) add(cell, patterns_.use(kinds, ports));
  }

  void add(const Index3& cell, const Patterns::Pattern& pattern) {
    if (pattern.first_form < 0) return;
    ListedCell& listed = part_.cells.emplace_back(ListedCell{{}, pattern.first_form});
    for (int axis = 0; axis < 3; ++axis)
      listed.index[axis] = static_cast<int>(cell[axis] - grid_.owned.low[axis]);
    part_.nodes += pattern.nodes;
    part_.borders += pattern.borders;
  }

  const Settings& settings_;
  const Grid& grid_;
  const Demands& demands_;
  Box block_, around_;
  geometry::Cutter cutter_;
  Patterns patterns_;
  Network& part_;
  std::vector<int> kinds_;
};

Network joined(std::vector<Network>& parts) {
  struct Start {
    std::int64_t cell = 0, ghost = 0, form = 0, link = 0, wall = 0;
  };
  std::vector<Start> starts(1);
  Network all;
  for (const Network& part : parts) {
    const Start last = starts.back();
    starts.push_back({last.cell + part.owned_cells,
                      last.ghost + std::ssize(part.cells) - part.owned_cells,
                      last.form + std::ssize(part.forms), last.link + std::ssize(part.links),
                      last.wall + std::ssize(part.walls)});
    all.nodes += part.nodes;
    all.borders += part.borders;
    all.has_cuts = all.has_cuts || part.has_cuts;
    all.is_overfull = all.is_overfull || part.is_overfull;
    for (const auto sums : {&Network::added_volumes, &Network::added_areas, &Network::surface_areas,
                            &Network::contact_areas}) {
      (all.*sums).resize((part.*sums).size());
      std::ranges::transform(all.*sums, part.*sums, (all.*sums).begin(), std::plus{});
    }
  }
  const Start end = starts.back();
  all.owned_cells = end.cell;
  all.cells.resize(end.cell + end.ghost);
  all.forms.resize(end.form);
  all.links.resize(end.link);
  all.walls.resize(end.wall);
  in_parallel(std::ssize(parts), [&](std::int64_t k) {
    Network part = std::move(parts[k]);
    const Start& start = starts[k];
    for (ListedCell& cell : part.cells) cell.first_form += static_cast<int>(start.form);
    for (NodeForm& form : part.forms) {
      form.first_link += static_cast<int>(start.link);
      form.first_wall += static_cast<int>(start.wall);
    }
    const std::span<const ListedCell> cells = part.cells;
    std::ranges::copy(cells.first(part.owned_cells), all.cells.begin() + start.cell);
    std::ranges::copy(cells.subspan(part.owned_cells), all.cells.begin() + end.cell + start.ghost);
    std::ranges::copy(part.forms, all.forms.begin() + start.form);
    std::ranges::copy(part.links, all.links.begin() + start.link);
    std::ranges::copy(part.walls, all.walls.begin() + start.wall);
  });
  return all;
}

}  // namespace

geometry::Shared<Network> find_network(Settings settings, std::span<const geometry::Shape> shapes) {
  // A flow needs the fluid's links even where nothing diffuses.
  if (Material& fluid = settings.medium.materials[0]; settings.advection && fluid.insulates())
    fluid.conductivity.fill(1e-100);
  const Demands demands(settings, shapes);
  if (std::ranges::none_of(shapes, geometry::has_surface) && !demands.has_pairs() &&
      demands.on_faces == 0 && (!settings.advection || settings.advection->openings.empty()))
    return nullptr;
  const std::vector<Box> blocks = blocks_of(settings.grid);
  std::vector<Network> parts(blocks.size());
  in_parallel(std::ssize(blocks), [&](std::int64_t k) {
    BlockLister(settings, shapes, demands, blocks[k], parts[k]).list();
  });
  Network all = joined(parts);
  if (!ranks::any(all.owned_cells > 0)) return nullptr;
  // Nodes and their links are numbered with 32 bits.
  if (ranks::any(std::max(settings.grid.with_ghosts().size() + all.nodes, all.borders) >
                 2'000'000'000)) {
    throw InputError(
        "cut cells, surfaces and contacts take 2 billion cells on a rank at most; use more ranks");
  }
  for (auto* sums : {&all.added_volumes, &all.added_areas, &all.surface_areas, &all.contact_areas})
    ranks::sum(*sums);
  all.has_cuts = ranks::any(all.has_cuts);
  all.is_overfull = ranks::any(all.is_overfull);
  return std::make_shared<const Network>(std::move(all));
}

geometry::Shared<Network> passages_of(const Network& network, const Grid& grid) {
  Network passages = network;
  int piece = 0;
  for (NodeForm& form : passages.forms) {
    form.volume = 1;
    unsigned passed = 0;
    const auto open_fully = [&](Border& border, bool leads_on) {
      const bool is_open = leads_on && piece == 0 && border.face != Border::inside &&
                           (passed & bit_of(border.face)) == 0;
      const double spacing = grid.spacing[is_open ? axis_of(border.face) : 0];
      border.area = is_open ? static_cast<float>(1 / spacing) : 0;
      border.near = static_cast<float>(spacing / 2);
      if (is_open) passed |= bit_of(border.face);
    };
    for (LinkForm& link : std::span(passages.links).subspan(form.first_link, form.links)) {
      open_fully(link, link.piece == 0);
      link.is_plain = link.area > 0;
    }
    for (WallForm& wall : std::span(passages.walls).subspan(form.first_wall, form.open_walls)) {
      open_fully(wall, wall.condition < face_count);
      if (wall.condition >= face_count) wall = {{}, 0};
    }
    piece = (piece + 1) % form.pieces;
  }
  return std::make_shared<const Network>(std::move(passages));
}

double cells_filled(const Medium& medium, const Grid& grid, int label) {
  return static_cast<double>(medium.labels ? medium.labels->cells_with(label)
                                           : grid.domain().size()) +
         (medium.network ? medium.network->added_volumes[label] : 0);
}

double mean_conductivity(const Medium& medium, const Grid& grid, int axis) {
  const auto cells = static_cast<double>(grid.domain().size());
  double mean = 0;
  if (!medium.conductivity_field) {
    for (int label = 0; label < std::ssize(medium.materials); ++label)
      mean +=
          cells_filled(medium, grid, label) / cells * medium.materials[label].conductivity[axis];
    return mean;
  }
  // Departures from one cell sum to exactly 0 in a uniform field.
  const double first = ranks::sum_of(ranks::is_first() ? medium.conductivity(Index3{}, axis) : 0);
  visit_cells(grid.owned,
              [&](const Index3& cell) { mean += medium.conductivity(cell, axis) - first; });
  for (const ListedCell& listed :
       medium.network ? medium.network->owned() : std::span<const ListedCell>()) {
    const Index3 cell = listed.in(grid);
    for (const NodeForm& form : medium.network->forms_of(listed))
      mean += form.volume *
              (medium.conductivity(cell, axis, form.label) - medium.conductivity(cell, axis));
  }
  return first + ranks::sum_of(mean) / cells;
}

}  // namespace kernos::diffusion
