// exp(i q.r) is a product of one factor for each axis. With a table of those, a term takes four
// multiplications and no sine.
#include <numbers>

#include "kernos/device/array.hpp"
#include "kernos/pairs/waves.hpp"

namespace kernos::pairs {
namespace {

// A point's row has the cosines for each axis in turn, and then the sines.
struct PhaseTable {
  std::array<int, 3> lowest{};  // count of periods
  std::array<int, 4> starts{};
  double* entries = nullptr;

  explicit PhaseTable(const std::vector<WaveRun>& runs) {
    constexpr std::array counts{&WaveRun::h, &WaveRun::k, &WaveRun::l};
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::ranges::minmax(runs, {}, counts[axis]);
      lowest[axis] = low.*counts[axis];
      starts[axis + 1] =
          starts[axis] + high.*counts[axis] - lowest[axis] + (axis == 0 ? WaveRun::length : 1);
    }
  }

  KERNOS_INLINE int width() const { return starts[3]; }
  KERNOS_INLINE double* row(std::int64_t point) const { return entries + 2 * width() * point; }
  KERNOS_INLINE int column(int axis, int count) const {
    return starts[axis] + count - lowest[axis];
  }
};

// The weight goes into the last axis's factor.
void fill_phases(const PhaseTable& table, const Scatterer* scatterers, std::int64_t count) {
  for_each_index(
      "kernos::pairs::fill_phases", count * table.width(), KOKKOS_LAMBDA(std::int64_t k) {
        const Scatterer& scatterer = scatterers[k / table.width()];
        const auto column = static_cast<int>(k % table.width());
        const int axis = column < table.starts[1] ? 0 : (column < table.starts[2] ? 1 : 2);
        const double turns = scatterer.fractions[axis] * (column - table.column(axis, 0));
        const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
        double* const entry = table.row(k / table.width()) + column;
        entry[0] = std::cos(angle) * (axis == 2 ? scatterer.weight : 1);
        entry[table.width()] = std::sin(angle) * (axis == 2 ? scatterer.weight : 1);
      });
}

// A GPU has threads for more than the runs, so there each takes only a slice of the points.
void add_terms(const PhaseTable& table, std::int64_t count, const Array<WaveRun>& runs,
               double* modes) {
  const std::int64_t slice = on_gpu ? 256 : count;
  const auto run_count = static_cast<std::int64_t>(runs.size());
  for_each_index(
      "kernos::pairs::add_terms", divide_up(count, slice) * run_count,
      KOKKOS_LAMBDA(std::int64_t index) {
        const WaveRun run = runs(index % run_count);
        const std::int64_t first = index / run_count * slice;
        std::array<double, WaveRun::length> real{};
        std::array<double, WaveRun::length> imaginary{};
        for (std::int64_t point = first; point < std::min(first + slice, count); ++point) {
          const double* const cosines = table.row(point);
          const double* const sines = cosines + table.width();
          const int x = table.column(0, run.h);
          const int y = table.column(1, run.k);
          const int z = table.column(2, run.l);
          const double cosine = cosines[y] * cosines[z] - sines[y] * sines[z];
          const double sine = sines[y] * cosines[z] + cosines[y] * sines[z];
          KERNOS_VECTORISE
          for (int k = 0; k < WaveRun::length; ++k) {
            real[k] += multiply_add(cosine, (cosines + x)[k], -sine * (sines + x)[k]);
            imaginary[k] += multiply_add(sine, (cosines + x)[k], cosine * (sines + x)[k]);
          }
          keep_rounds_apart();
        }
        double* const totals = modes + 2 * WaveRun::length * (index % run_count);
        for (int k = 0; k < 2 * WaveRun::length; ++k) {
          const double part = k % 2 == 0 ? real[k / 2] : imaginary[k / 2];
          on_gpu ? Kokkos::atomic_add(&totals[k], part) : void(totals[k] += part);
        }
      });
}

}  // namespace

std::vector<std::complex<double>> density_modes(const std::vector<Scatterer>& scatterers,
                                                const std::vector<WaveRun>& runs) {
  std::vector<std::complex<double>> modes(runs.size() * WaveRun::length);
  if (scatterers.empty() || runs.empty()) return modes;
  PhaseTable table(runs);
  // As many points at a time as the cache has room for.
  const std::int64_t batch = std::clamp<std::int64_t>((on_gpu ? 1 << 21 : 1 << 14) / table.width(),
                                                      1, std::ssize(scatterers));
  const Array<double> entries =
      allocate<double>("kernos::pairs::phases", 2 * batch * table.width());
  table.entries = entries.data();
  const Array<Scatterer> points = to_device("kernos::pairs::scatterers", scatterers);
  const Array<WaveRun> device_runs = to_device("kernos::pairs::wave_runs", runs);
  const Array<double> sums = allocate_zeros<double>("kernos::pairs::modes", 2 * std::ssize(modes));
  for (std::int64_t first = 0; first < std::ssize(scatterers); first += batch) {
    const std::int64_t count = std::min(batch, std::ssize(scatterers) - first);
    fill_phases(table, points.data() + first, count);
    add_terms(table, count, device_runs, sums.data());
  }
  copy_to_host(sums, std::ssize(sums), reinterpret_cast<double*>(modes.data()));
  return modes;
}

}  // namespace kernos::pairs
