// A shear wave that a Kokkos kernel sets up fades by the fluid's viscosity.
#include <cstdio>
#include <kernos/kernos.hpp>
#include <numbers>

int main() try {
  const kernos::Runtime runtime;
  constexpr int side = 64;
  constexpr double wave_number = 2 * std::numbers::pi / side;

  kernos::lbm::Settings settings;
  settings.grid = {.cells = {side, 4, 4}, .periodic = {true, true, true}};
  settings.viscosity = 0.1;
  settings.tau = 0.8;  // with that viscosity, a time step of 1
  kernos::GridSolver flow(settings);

  const kernos::FieldView<double> start = kernos::view_of(flow, "velocity");
  Kokkos::parallel_for(
      "shear", Kokkos::MDRangePolicy<Kokkos::Rank<3>>({0, 0, 0}, {side, 4, 4}),
      KOKKOS_LAMBDA(std::int64_t x, std::int64_t y, std::int64_t z) {
        start(1, x, y, z) = 0.01 * std::cos(wave_number * static_cast<double>(x));
      });
  kernos::assign(flow, "velocity", start);
  flow.step(500);

  const auto end =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kernos::view_of(flow, "velocity"));
  const double exact = 0.01 * std::exp(-settings.viscosity * wave_number * wave_number * 500);
  std::printf("the wave fell to %.6f; exactly %.6f\n", end(1, 0, 0, 0), exact);
  return std::abs(end(1, 0, 0, 0) / exact - 1) < 3e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
