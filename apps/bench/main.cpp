// Times the solvers' own step functions against the copy bandwidth of the same run.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <nlohmann/json.hpp>
#include <regex>

#include "cases.hpp"
#include "kernos/device/runtime.hpp"

namespace kernos::bench {
namespace {

struct Options {
  bool json = false;
  bool small = false;
  int samples = 9;
  std::string filter;
};

struct Timing {
  double seconds;  // of one repetition
  double memory;   // that the case took
};

double seconds_for(const Work& work, std::int64_t times) {
  wait_for_device();
  const auto start = std::chrono::steady_clock::now();
  work(times);
  wait_for_device();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Timing time_case(const Case& measured, const Options& options) {
  const std::int64_t memory_before = device_memory_in_use();
  const Work work = measured.prepare();
  seconds_for(work, 2);
  const std::int64_t memory = device_memory_in_use() - memory_before;

  // The solvers take two, three or four steps at once. Other cases can take long.
  std::int64_t times = measured.bytes_per_item > 0 ? 12 : 2;
  const double shortest_batch = options.small ? 1e-4 : (backend_is_gpu() ? 0.03 : 0.12);
  while (seconds_for(work, times) < shortest_batch) times *= 2;
  std::vector<double> samples(options.samples);
  for (double& sample : samples) sample = seconds_for(work, times) / static_cast<double>(times);
  std::ranges::sort(samples);
  return {samples[samples.size() / 2], static_cast<double>(memory)};
}

void run(const Options& options) {
  const Runtime runtime;
  std::vector<std::pair<Case, Timing>> timings;
  double copy_bandwidth = 0;
  for (const Case& copy : copy_cases(options.small)) {
    timings.emplace_back(copy, time_case(copy, options));
    copy_bandwidth = std::max(copy_bandwidth, copy.items / timings.back().second.seconds);
  }
  for (Case& solver : solver_cases(options.small)) {
    if (!std::regex_search(solver.name, std::regex(options.filter))) continue;
    if (solver.count_items) solver.items = solver.count_items();
    timings.emplace_back(solver, time_case(solver, options));
  }

  nlohmann::ordered_json report{{"backend", backend_name()},
                                {"device", device_name()},
                                {"kokkos", kokkos_version()},
                                {"copy_bandwidth", copy_bandwidth}};
  std::string table = fmt::format("{} on {}, Kokkos {}\n{:<26}{:>9}{:>12}{:>19}{:>9}{:>12}\n",
                                  backend_name(), device_name(), kokkos_version(), "case", "size",
                                  "ms", "rate", "of copy", "bytes/item");
  for (const auto& [measured, timing] : timings) {
    const double rate = measured.items / timing.seconds / measured.items_per_unit;
    const double fraction =
        measured.items * measured.bytes_per_item / timing.seconds / copy_bandwidth;
    const double memory_per_item = timing.memory / measured.items;
    report["cases"].push_back({{"name", measured.name},
                               {"size", measured.size},
                               {"seconds", timing.seconds},
                               {"rate", rate},
                               {"unit", measured.unit},
                               {"items", measured.items},
                               {"bytes_per_item", measured.bytes_per_item},
                               {"fraction_of_copy", fraction},
                               {"memory_per_item", memory_per_item}});
    table += fmt::format("{:<26}{:>9}{:>12.4f}{:>11.5g} {:<7}{:>9}{:>12.1f}\n", measured.name,
                         measured.size, timing.seconds * 1e3, rate, measured.unit,
                         fraction > 0 ? fmt::format("{:.2f}", fraction) : "-", memory_per_item);
  }
  fmt::print("{}", options.json ? report.dump(2) + "\n" : table);
}

}  // namespace
}  // namespace kernos::bench

int main(int argc, char** argv) try {
  kernos::bench::Options options;
  CLI::App app("Times Kernos's solvers against this machine's copy bandwidth");
  app.add_flag("--json", options.json, "Print JSON instead of a table");
  app.add_option("--filter", options.filter,
                 "Run only the cases whose name has a match for this pattern");
  app.add_option("--samples", options.samples, "Timings to take the median of")
      ->check(CLI::Range(1, 1000));
  app.add_flag("--small", options.small, "Use tiny sizes, only to see that everything runs");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  kernos::bench::run(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
