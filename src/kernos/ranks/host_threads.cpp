#include "kernos/ranks/host_threads.hpp"

#include <atomic>
#include <future>
#include <vector>

#include "kernos/ranks/ranks.hpp"

namespace kernos {

void in_parallel(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  std::atomic<std::int64_t> next = 0;
  const auto take_turns = [&] {
    for (std::int64_t k = next++; k < count; k = next++) work(k);
  };
  std::vector<std::future<void>> helpers;
  while (std::ssize(helpers) + 1 < std::min<std::int64_t>(count, ranks::cores()))
    helpers.push_back(std::async(std::launch::async, take_turns));
  take_turns();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace kernos
