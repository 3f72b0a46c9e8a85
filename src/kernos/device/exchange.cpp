#include "kernos/device/exchange.hpp"

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {
namespace {

using List = std::vector<std::int64_t> Route::*;

// The owned entries of all routes, or their ghosts.
struct Side {
  List list;
  Array<std::int64_t> entries;
  Array<char> packed;
  Kokkos::View<char*, StagingSpace> staged;  // empty if MPI can reach `packed`

  Side(const std::vector<Route>& routes, List chosen, int value_bytes) : list(chosen) {
    std::vector<std::int64_t> all;
    for (const Route& route : routes)
      all.insert(all.end(), (route.*list).begin(), (route.*list).end());
    entries = to_device("kernos::exchange::entries", all);
    packed = allocate<char>("kernos::exchange::packed", std::ssize(all) * value_bytes);
    if (on_gpu && !ranks::reaches_device_memory())
      staged = decltype(staged)("kernos::exchange::staged", packed.size());
  }

  std::vector<ranks::Message> messages(const std::vector<Route>& routes, int value_bytes,
                                       int (Peer::*tag)() const) const {
    std::vector<ranks::Message> result;
    char* next = staged.size() > 0 ? staged.data() : packed.data();
    for (const Route& route : routes) {
      const std::int64_t bytes = std::ssize(route.*list) * value_bytes;
      if (bytes > 0) result.push_back({route.rank, (route.*tag)(), next, bytes});
      next += bytes;
    }
    return result;
  }
};

template <class Word>
void copy_listed(const Side& side, void* array, bool is_packing) {
  static const std::string label = "kernos::exchange::copy";
  const std::int64_t* const entries = side.entries.data();
  auto* const packed = reinterpret_cast<Word*>(side.packed.data());
  auto* const values = static_cast<Word*>(array);
  for_each_index(
      label, std::ssize(side.entries), KOKKOS_LAMBDA(std::int64_t k) {
        if (is_packing) {
          packed[k] = values[entries[k]];
        } else {
          values[entries[k]] = packed[k];
        }
      });
}

void copy_listed(const Side& side, void* array, int value_bytes, bool is_packing) {
  if (value_bytes == 2) return copy_listed<std::uint16_t>(side, array, is_packing);
  if (value_bytes == 4) return copy_listed<std::uint32_t>(side, array, is_packing);
  copy_listed<std::uint64_t>(side, array, is_packing);
}

}  // namespace

struct Exchange::Buffers {
  Side owned, ghosts;
};

Exchange::Exchange(std::vector<Route> routes, int value_bytes) : routes_(std::move(routes)) {
  if (routes_.empty()) return;
  buffers_ = std::make_shared<const Buffers>(
      Buffers{{routes_, &Route::owned, value_bytes}, {routes_, &Route::ghosts, value_bytes}});
}

void Exchange::move(void* values, int value_bytes, Towards towards,
                    const ranks::Work& meanwhile) const {
  if (!buffers_) return meanwhile ? meanwhile() : void();
  const ProfileRegion region("kernos::halo");
  const bool to_ghosts = towards == Towards::ghosts;
  const Side& from = to_ghosts ? buffers_->owned : buffers_->ghosts;
  const Side& to = to_ghosts ? buffers_->ghosts : buffers_->owned;
  copy_listed(from, values, value_bytes, true);
  wait_for_device();
  // A launch on a GPU returns at once, so there the work also covers the copies to the host.
  if (on_gpu && meanwhile) meanwhile();
  if (from.staged.size() > 0) {
    copy_beside_kernels(from.packed.data(), std::ssize(from.entries) * value_bytes,
                        from.staged.data());
  }
  ranks::exchange(from.messages(routes_, value_bytes, &Peer::outgoing_tag),
                  to.messages(routes_, value_bytes, &Peer::incoming_tag),
                  on_gpu ? ranks::Work{} : meanwhile);
  if (to.staged.size() > 0)
    copy_beside_kernels(to.staged.data(), std::ssize(to.entries) * value_bytes, to.packed.data());
  copy_listed(to, values, value_bytes, false);
}

std::vector<Route> routes_across_faces(const Grid& grid, const Layout& layout) {
  std::vector<Route> routes;
  for (const Neighbour& neighbour : neighbours_of(grid)) {
    if (neighbour.face() < 0) continue;
    Route& route = routes.emplace_back(Route{neighbour});
    visit_cells(neighbour.owned, [&](const Index3& cell) {
      route.owned.push_back(layout.offset_of(cell));
      route.ghosts.push_back(layout.offset_of(shifted(cell, neighbour.side)));
    });
  }
  return routes;
}

}  // namespace kernos
