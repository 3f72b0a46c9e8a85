// The cells that the 7-point stencil does not describe: those that a surface cuts, their neighbours
// where that changes a link, and those at a contact or at a wall that does something.
//
// Each piece of such a listed cell is a node with a value of its own. Nodes pass heat along links,
// in proportion to their difference, so the equations stay symmetric and make no new extremes. The
// first node of a cell is the one at its centre, and has the cell's place in the fields.
#pragma once

#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

using Floats = std::array<float, 3>;

// Where a node borders on something. Areas are over the cell's volume.
struct Border {
  static constexpr int inside = -1;

  Floats normal{};  // outwards
  float area = 0;
  float near = 0;  // from the node to the border; negative if the node lies beyond it
  std::int8_t face = inside;
  std::uint8_t label = 0;  // of what lies beyond
};

struct LinkForm : Border {
  std::uint8_t piece = 0;  // of the cell beyond the face
  bool is_plain = false;   // as the stencil has it, and so to the last bit
  float far = 0;           // on to that node
};

// Nothing beyond it is an unknown.
struct WallForm : Border {
  static constexpr int closed = -1;

  std::int16_t condition = closed;
  Floats at{};  // where its formulas count
  // For a wall that only completes a link to a seated node: it has no area, but this over a length.
  float completion = 0;
};

// The conditions of walls are numbered: the domain's faces, then labels, then openings.
constexpr int condition_of_label(int label) { return face_count + label; }
constexpr int condition_of_opening(int opening) {
  return condition_of_label(geometry::most_bodies + 1) + opening;
}

// Cells that are cut alike share their forms. Positions are measured from the cell's centre.
struct NodeForm {
  double volume = 1;  // as a share of the cell
  Floats centroid{};
  Floats position{};
  int first_link = 0;
  int first_wall = 0;
  std::uint8_t links = 0;
  std::uint8_t walls = 0;
  std::uint8_t open_walls = 0;  // they come before the closed ones
  std::uint8_t label = 0;
  std::uint8_t pieces = 1;  // in its cell
};

struct ListedCell {
  std::array<int, 3> index;  // local
  int first_form;

  Index3 in(const Grid& grid) const {
    return shifted(grid.owned.low, {index[0], index[1], index[2]});
  }
};

struct Network {
  std::vector<ListedCell> cells;  // a rank's own, and then its ghosts that are cut
  std::int64_t owned_cells = 0;
  std::int64_t nodes = 0;
  std::int64_t borders = 0;  // links and open walls
  std::vector<NodeForm> forms;
  std::vector<LinkForm> links;
  std::vector<WallForm> walls;

  // The rest is over all ranks, and measured in cells' volumes.
  std::vector<double> added_volumes;  // by label: what it has more than its cells tell
  std::vector<double> added_areas;
  std::vector<double> surface_areas;  // to which its surface applies
  std::vector<double> contact_areas;
  bool has_cuts = false;
  bool is_overfull = false;  // somewhere too many surfaces meet in a cell, which is left whole

  std::span<const ListedCell> owned() const { return std::span(cells).first(owned_cells); }
  std::span<const NodeForm> forms_of(const ListedCell& cell) const {
    return std::span(forms).subspan(cell.first_form, forms[cell.first_form].pieces);
  }
  std::int64_t extra_nodes() const { return nodes - std::ssize(cells); }
};

// Cuts the cells by the shapes that the labels were made of; with none, all cells stay whole. Null
// if no cell needs to be listed. All ranks call it.
geometry::Shared<Network> find_network(Settings settings, std::span<const geometry::Shape> shapes);

// The same nodes, joined only where a flow passes from one cell's centre to the next.
geometry::Shared<Network> passages_of(const Network& network, const Grid& grid);

// The true volume of a label, in cells.
double cells_filled(const Medium& medium, const Grid& grid, int label);

// Over the true volumes. All ranks call it.
double mean_conductivity(const Medium& medium, const Grid& grid, int axis);

}  // namespace kernos::diffusion
