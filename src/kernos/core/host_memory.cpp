#include "kernos/core/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <string>

namespace kernos {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

// The number after `label` in one of the kernel's tables; the first word if the label is empty.
std::optional<std::int64_t> number_in(const std::filesystem::path& path, const std::string& label) {
  std::ifstream file(path);
  std::string word;
  while (word != label && file >> word) {
  }
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::int64_t control_group_room() {
  std::ifstream groups("/proc/self/cgroup");
  std::int64_t room = unlimited;
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      const std::filesystem::path folder = "/sys/fs/cgroup" / group;
      if (const auto limit = number_in(folder / "memory.max", "")) {
        room = std::min(room, *limit - number_in(folder / "memory.stat", "anon").value_or(0));
      }
      if (group.empty()) break;
    }
  }
  return room;
}

}  // namespace

std::int64_t host_memory_available() {
  const auto kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  return std::min(kibibytes ? *kibibytes * 1024 : unlimited, control_group_room());
}

std::int64_t host_memory_in_use() {
  return number_in("/proc/self/status", "VmRSS:").value_or(0) * 1024;
}

void prefer_huge_pages(void* start, std::int64_t bytes) {
  constexpr std::size_t page = 2U << 20U;
  auto size = static_cast<std::size_t>(bytes);
  if (std::align(page, page, start, size) != nullptr) {
    madvise(start, size / page * page, MADV_HUGEPAGE);  // only advice, so a refusal is fine
  }
}

}  // namespace kernos
