// Moves listed entries of an array in the device's memory between neighbouring ranks.
#pragma once

#include <memory>

#include "kernos/core/layout.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos {

// A rank's `owned` entries are its peer's `ghosts`, in the same order.
struct Route : Peer {
  std::vector<std::int64_t> owned{};
  std::vector<std::int64_t> ghosts{};
};

enum class Towards { ghosts, owners };

class Exchange {
 public:
  Exchange() = default;
  // For values of up to that size. The routes are in the order of neighbours_of().
  Exchange(std::vector<Route> routes, int value_bytes);

  const std::vector<Route>& routes() const { return routes_; }

  // `meanwhile` launches the kernels that touch none of the entries.
  void move(void* values, int value_bytes, Towards towards,
            const ranks::Work& meanwhile = {}) const;

  template <class Value>
  void fill_ghosts(Value* values, const ranks::Work& meanwhile = {}) const {
    move(values, sizeof(Value), Towards::ghosts, meanwhile);
  }

 private:
  struct Buffers;

  std::vector<Route> routes_;
  std::shared_ptr<const Buffers> buffers_;
};

// For a 7-point stencil.
std::vector<Route> routes_across_faces(const Grid& grid, const Layout& layout);
// For several steps of it, which reach across edges and corners too.
std::vector<Route> routes_all_around(const Grid& grid, const Layout& layout, int ghost_depth);

}  // namespace kernos
