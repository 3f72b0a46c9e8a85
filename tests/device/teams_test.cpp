#include "kernos/device/teams.hpp"

#include <gtest/gtest.h>

namespace kernos {
namespace {

// Each round moves every value on by one place, between two arrays.
std::vector<int> pass_round(int teams, int size, int rounds) {
  constexpr int threads = on_gpu ? 256 : 1;
  std::vector<int> start(2 * size);
  for (int k = 0; k < size; ++k) start[k] = k;
  const Array<int> values = to_device("values", start);
  const Array<Attendance> attendance = to_device("attendance", std::vector<Attendance>(1));
  for_each_team<threads>(
      "pass_round", teams, 0, KOKKOS_LAMBDA(const Team& team) {
        Lockstep all(team, attendance.data());
        for (int round = 0; round < rounds && all.takes_part(); ++round) {
          for (int k = all.index() * threads + team.team_rank(); k < size;
               k += all.count() * threads)
            values((1 - round % 2) * size + (k + 1) % size) = values(round % 2 * size + k);
          all.wait();
        }
      });
  return to_host(values);
}

TEST(Locksteps, HoldWithMoreTeamsThanCanRunAtOnce) {
  constexpr int size = 40'000;
  for (const int teams : {1, 100, 20'000}) {
    const std::vector<int> values = pass_round(teams, size, 10);
    for (int k = 0; k < size; ++k) ASSERT_EQ(values[(k + 10) % size], k) << teams;
  }
}

}  // namespace
}  // namespace kernos
