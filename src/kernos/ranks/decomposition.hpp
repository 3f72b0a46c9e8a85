// How the ranks share a grid: one box each, in a Cartesian arrangement with x fastest.
#pragma once

#include <vector>

#include "kernos/core/grid.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos {

// The ranks along each axis. Their product is `count` unless the grid is too small for that.
Index3 arrange_ranks(const Index3& cells, int count);

// The grid as one of the ranks sees it.
Grid share_of(Grid grid, const Index3& arrangement, int rank);

// A rank that is next to this one, perhaps on more than one side.
struct Peer {
  int rank = 0;
  Index3 side{};  // -1, 0 or 1 along each axis

  int outgoing_tag() const { return static_cast<int>(13 + side[0] + 3 * side[1] + 9 * side[2]); }
  int incoming_tag() const { return 26 - outgoing_tag(); }
};

struct Neighbour : Peer {
  Box owned;   // the cells that it keeps as ghosts
  Box ghosts;  // and those of its cells that this rank keeps

  // Or -1, across an edge or a corner.
  int face() const;
};

std::vector<Neighbour> neighbours_of(const Grid& grid, int ghost_depth = 1);

// Sends each peer its list and fills the one from it, which must have the right size already.
template <class Peers, class Value>
void trade(const Peers& peers, std::vector<std::vector<Value>>& outgoing,
           std::vector<std::vector<Value>>& incoming) {
  std::vector<ranks::Message> sent;
  std::vector<ranks::Message> received;
  for (std::size_t k = 0; k < peers.size(); ++k) {
    const auto message = [&](int tag, std::vector<Value>& list) {
      return ranks::Message{peers[k].rank, tag, list.data(),
                            std::ssize(list) * std::int64_t{sizeof(Value)}};
    };
    sent.push_back(message(peers[k].outgoing_tag(), outgoing[k]));
    received.push_back(message(peers[k].incoming_tag(), incoming[k]));
  }
  ranks::exchange(sent, received);
}

// What read(layer_on(face), values) gives on the rank beyond each face; nothing without ghosts.
template <class Value, class Read>
std::array<std::vector<Value>, face_count> fetch_ghost_layers(const Grid& grid, const Read& read) {
  std::vector<Neighbour> peers = neighbours_of(grid);
  std::erase_if(peers, [](const Neighbour& peer) { return peer.face() < 0; });
  std::vector<std::vector<Value>> outgoing;
  for (const Neighbour& peer : peers)
    read(peer.face(), outgoing.emplace_back(peer.owned.size()).data());
  std::vector<std::vector<Value>> incoming = outgoing;
  trade(peers, outgoing, incoming);
  std::array<std::vector<Value>, face_count> layers;
  for (std::size_t k = 0; k < peers.size(); ++k) layers[peers[k].face()] = std::move(incoming[k]);
  return layers;
}

// Calls visit(part, shift) for the parts of the domain that this rank stores. A cell of the part
// is stored at cell + shift, which is beyond the domain for a ghost across a periodic face.
void visit_stored_parts(const Grid& grid,
                        const std::function<void(const Box&, const Index3&)>& visit);

// A kernel's indices, split so that what neighbours wait for can be done first.
struct Zones {
  std::vector<Box> rim;
  Box core;
};

// `shared_sides` follows the faces' numbers, on the kernel's own axes. Along x a thinner rim would
// waste most of each cache line.
Zones zones_of(const std::array<int, 3>& extents, const std::array<bool, face_count>& shared_sides,
               const Index3& thicknesses = {32, 1, 1});

}  // namespace kernos
