// Works out the nodes, links and walls of a cell from its own kind and its neighbours'. For one
// thread.
#pragma once

#include <map>

#include "kernos/diffusion/network/network.hpp"
#include "kernos/diffusion/network/nodes.hpp"
#include "kernos/geometry/cuts/cutter.hpp"

namespace kernos::diffusion {

// What the stencil cannot do even between whole cells.
struct Demands {
  int labels;
  std::vector<bool> between;  // [a conductor's label][its neighbour's]
  unsigned on_faces = 0;      // as bits

  Demands(const Settings& settings, std::span<const geometry::Shape> shapes);

  bool has_pairs() const { return std::ranges::count(between, true) > 0; }
  bool operator()(int own, int other) const { return between[own * labels + other]; }
};

// The kinds beyond the six faces, and then the cell's own.
using Neighbourhood = std::array<int, face_count + 1>;
inline constexpr int beyond_domain = -1;

class Patterns {
 public:
  struct Pattern {
    int first_form = -1;  // none if the cell need not be listed
    int nodes = 0;
    int borders = 0;
    std::int64_t uses = 0;
    std::vector<std::pair<double*, double>> tallies{};  // what each use adds to a sum
  };

  // Adds the forms to `part`.
  Patterns(const Settings& settings, const Demands& demands, const geometry::Cutter& cutter,
           Network& part);

  // For an owned cell.
  const Pattern& use(const Neighbourhood& kinds, std::span<const Port> ports);
  // Nodes without borders.
  Pattern ghost(int kind);

  // Adds the volumes and areas of all uses to the part's.
  void add_up();

 private:
  struct Draft;
  const std::vector<NodePlacer::Placed>& nodes_of(int kind);
  void add_border(Draft& draft, int piece, int other_kind, int other_piece, int face,
                  const geometry::Patch& patch);
  void add_completion(Draft& draft, int piece, int face, const geometry::Patch& patch,
                      int other_kind, int other_piece);
  bool add_face(Draft& draft, int face, int beyond);
  void store(const Draft& draft, Pattern& pattern);
  Pattern work_out(const Neighbourhood& kinds, std::span<const Port> ports);

  const Settings& settings_;
  const Demands& demands_;
  const geometry::Cutter& cutter_;
  NodePlacer placer_;
  Network& part_;
  std::unordered_map<int, std::vector<NodePlacer::Placed>> placed_;
  std::map<std::array<int, 3>, std::vector<geometry::Patch>> faces_;  // by two kinds and an axis
  std::map<Neighbourhood, Pattern> shared_;
  std::deque<Pattern> single_;
};

}  // namespace kernos::diffusion
