#include "kernos/device/launch.hpp"

#include <atomic>
#include <chrono>

#include "kernos/device/crowding.hpp"

#ifndef KOKKOS_ENABLE_CUDA
namespace kernos::detail {
namespace {

Crowding crowding;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// On crowded cores this thread times the start of a loop, and finishes it if it is short. Returns
// how many of the pieces are done.
std::int64_t run_alone(std::int64_t count, const Callback<std::int64_t, std::int64_t>& body) {
  const double start = seconds_now();
  if (!crowding.is_crowded(start)) return 0;
  const std::int64_t first =
      divide_up<std::int64_t>(count, std::int64_t{16} * Device().concurrency());
  body(0, first);
  if ((seconds_now() - start) * static_cast<double>(count) >
      Crowding::short_loop * static_cast<double>(first))
    return first;
  body(first, count);
  return count;
}

}  // namespace

void launch_cpu_tiles(const std::string& label, const Box& box, Extents tile,
                      const Callback<int, int, int>& body) {
  const int axis = box.extent(2) > 1 ? 2 : 1;
  Box rest = box;
  // With a piece for each thread, the first would be too large a sample.
  if (box.extent(axis) > Device().concurrency()) {
    rest.low[axis] += run_alone(box.extent(axis), [&](std::int64_t begin, std::int64_t end) {
      Box part = box;
      part.low[axis] = box.low[axis] + begin;
      part.high[axis] = box.low[axis] + end;
      visit_cells(part, [&](const Index3& at) {
        body(static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2]));
      });
    });
  }
  if (rest.size() > 0) launch_tiles(label, rest, tile, body);
}

void launch_cpu_shares(const std::string& label, std::int64_t count,
                       const Callback<std::int64_t, std::int64_t>& body) {
  const std::int64_t done = run_alone(count, body);
  if (done == count) return;
  const std::int64_t threads = Device().concurrency();
  std::atomic<double> busy = 0;
  const double start = seconds_now();
  launch_range(label, threads, [&](std::int64_t k) {
    const double own_start = seconds_now();
    body(done + (count - done) * k / threads, done + (count - done) * (k + 1) / threads);
    busy += seconds_now() - own_start;
  });
  crowding.record(start, seconds_now(), busy);
}

}  // namespace kernos::detail
#endif
