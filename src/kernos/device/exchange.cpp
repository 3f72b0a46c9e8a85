#include "kernos/device/exchange.hpp"

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {
namespace {

using List = std::vector<std::int64_t> Route::*;
enum class Way { outgoing, incoming };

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

  // Those with a tag in [low, high). They lie side by side.
  std::vector<ranks::Message> messages(const std::vector<Route>& routes, int value_bytes, Way way,
                                       int low, int high) const {
    std::vector<ranks::Message> result;
    char* next = staged.size() > 0 ? staged.data() : packed.data();
    for (const Route& route : routes) {
      const std::int64_t bytes = std::ssize(route.*list) * value_bytes;
      const int own = way == Way::outgoing ? route.outgoing_tag() : route.incoming_tag();
      if (bytes > 0 && own >= low && own < high) result.push_back({route.rank, own, next, bytes});
      next += bytes;
    }
    return result;
  }

  void start_staging(const std::vector<ranks::Message>& messages, Copies way) const {
    if (staged.size() == 0 || messages.empty()) return;
    char* const on_host = static_cast<char*>(messages.front().data);
    char* const on_device = packed.data() + (on_host - staged.data());
    const std::int64_t bytes =
        static_cast<char*>(messages.back().data) + messages.back().bytes - on_host;
    way == Copies::to_host ? start_copy(way, on_device, bytes, on_host)
                           : start_copy(way, on_host, bytes, on_device);
  }
};

// Large messages pass the host in rounds, with one face's in each, so that the copies to the host,
// the network and the copies back all work at once. These are the tags at which the rounds begin.
std::vector<int> rounds_for(const Side& side) {
  if (side.staged.size() < 1 << 20) return {0, 27};
  return {0, 5, 11, 13, 15, 17, 27};
}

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

std::vector<Route> routes_to(const std::vector<Neighbour>& neighbours, const Layout& layout) {
  const auto offsets_in = [&](const Box& box) {
    std::vector<std::int64_t> offsets;
    visit_cells(box, [&](const Index3& cell) { offsets.push_back(layout.offset_of(cell)); });
    return offsets;
  };
  std::vector<Route> routes;
  routes.reserve(neighbours.size());
  for (const Neighbour& neighbour : neighbours)
    routes.push_back({neighbour, offsets_in(neighbour.owned), offsets_in(neighbour.ghosts)});
  return routes;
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
  const std::vector<int> tags = rounds_for(from);
  const auto outgoing = [&](std::size_t round) {
    return from.messages(routes_, value_bytes, Way::outgoing, tags[round], tags[round + 1]);
  };
  from.start_staging(outgoing(0), Copies::to_host);
  for (std::size_t round = 0; round + 1 < tags.size(); ++round) {
    finish_copies(Copies::to_host);
    if (round + 2 < tags.size()) from.start_staging(outgoing(round + 1), Copies::to_host);
    const std::vector<ranks::Message> incoming =
        to.messages(routes_, value_bytes, Way::incoming, tags[round], tags[round + 1]);
    ranks::exchange(outgoing(round), incoming, on_gpu ? ranks::Work{} : meanwhile);
    to.start_staging(incoming, Copies::to_device);
  }
  finish_copies(Copies::to_device);
  copy_listed(to, values, value_bytes, false);
}

std::vector<Route> routes_across_faces(const Grid& grid, const Layout& layout) {
  std::vector<Neighbour> neighbours = neighbours_of(grid);
  std::erase_if(neighbours, [](const Neighbour& neighbour) { return neighbour.face() < 0; });
  return routes_to(neighbours, layout);
}

std::vector<Route> routes_all_around(const Grid& grid, const Layout& layout, int ghost_depth) {
  return routes_to(neighbours_of(grid, ghost_depth), layout);
}

}  // namespace kernos
