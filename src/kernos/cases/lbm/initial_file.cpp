#include "kernos/cases/lbm/initial_file.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/formats/hdf5.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::lbm {
namespace {

// Interpolates linearly between its cells, and keeps the outermost values beyond them.
class StoredFlow {
 public:
  StoredFlow(io::Path path, const Grid& target) try : path_(std::move(path)), target_(target) {
    const io::Hdf5File file(path_, io::Hdf5File::Mode::read);
    const std::vector<double> origin = file.numbers_attribute("origin");
    const std::vector<double> spacing = file.numbers_attribute("spacing");
    const bool has_all =
        std::ranges::all_of(std::array{"velocity", "pressure", "label"},
                            [&](const char* name) { return file.has_dataset(name); });
    const Shape shape = has_all ? file.open("pressure").shape() : Shape{};
    if (shape.size() != 3 || origin.size() != 3 || spacing.size() != 3 ||
        file.open("velocity").shape() != Shape{shape[0], shape[1], shape[2], 3})
      throw InputError(path_.string() + ": is no snapshot of a flow; name a fields_<step>.h5");
    std::ranges::reverse_copy(shape, grid_.cells.begin());
    std::ranges::copy(origin, grid_.origin.begin());
    std::ranges::copy(spacing, grid_.spacing.begin());
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }

  // The share of the domain that it covers, to within one of its cells. One layer has no ends.
  double coverage() const {
    double share = 1;
    for (int face = 0; face < 2 * target_.dimensions; face += 2) {
      const double slack = grid_.cells[axis_of(face)] > 1 ? grid_.spacing[0] : HUGE_VAL;
      share *=
          std::max(
              std::min(grid_.face_position(face + 1) + slack, target_.face_position(face + 1)) -
                  std::max(grid_.face_position(face) - slack, target_.face_position(face)),
              0.0) /
          target_.length(axis_of(face));
    }
    return share;
  }

  void operator()(const Box& box, double* values) const {
    const Box stored = overlap({shifted(grid_.cell_of(target_.centre(box.low)), {-1, -1, -1}),
                                shifted(grid_.cell_of(target_.centre(box.high)), {2, 2, 2})},
                               grid_.domain());
    const io::Hdf5File file(path_, io::Hdf5File::Mode::read);
    const auto read = [&](const char* name, int components) {
      std::vector<double> numbers(components * stored.size());
      file.open(name).read_numbers(stored, std::array{0, 1, 2}, numbers.data());
      return numbers;
    };
    const Piece piece{stored, read("velocity", 3), read("pressure", 1), read("label", 1)};
    visit_cells(box, [&](const Index3& cell) {
      std::ranges::copy(flow_at(piece, target_.centre(cell)), values + 4 * box.offset_of(cell));
    });
  }

 private:
  struct Piece {
    Box cells;
    std::vector<double> velocity, pressure, label;
  };

  // A solid cell counts for the velocity, as the wall that it is, and hardly for the pressure.
  std::array<double, 4> flow_at(const Piece& piece, const Vector3& point) const {
    const Index3 first = grid_.cell_of(minus(point, times(grid_.spacing, 0.5)));
    const Vector3 beyond = minus(point, grid_.centre(first));
    std::array<double, 4> flow{};
    double fluid = 0;
    visit_cells({{}, {2, 2, 2}}, [&](const Index3& corner) {
      double weight = 1;
      Index3 cell{};
      for (int axis = 0; axis < 3; ++axis) {
        const double fraction = std::clamp(beyond[axis] / grid_.spacing[axis], 0.0, 1.0);
        weight *= corner[axis] == 0 ? 1 - fraction : fraction;
        cell[axis] = std::min(first[axis] + corner[axis], piece.cells.high[axis] - 1);
      }
      const std::int64_t at = piece.cells.offset_of(cell);
      for (int axis = 0; axis < 3; ++axis) flow[axis] += weight * piece.velocity[3 * at + axis];
      if (piece.label[at] != 0) weight *= 1e-9;
      flow[3] += weight * piece.pressure[at];
      fluid += weight;
    });
    flow[3] /= fluid;
    return flow;
  }

  io::Path path_;
  Grid target_;
  Grid grid_;
};

}  // namespace

void read_initial_file(deck::Deck& deck, const Keys& keys, bool is_under_way, Settings& settings) {
  const std::string& key = keys.initial_file.path;
  if (!deck.find(keys.initial_file) || is_under_way) return;
  if (settings.initial_pressure ||
      !std::ranges::all_of(settings.initial_velocity, &Formula::is_zero))
    deck.refuse(key, "gives the initial velocity and pressure; remove their own keys");
  const Grid& grid = settings.grid;
  const StoredFlow flow = cases::read_file(deck, keys.initial_file, [&](const io::Input& input) {
    if (input.array) throw InputError("it takes a snapshot; write an array to the case's fields");
    const auto snapshots = io::OutputFolder(input.path).snapshots();
    return StoredFlow(snapshots.empty() ? input.path : snapshots.rbegin()->second, grid);
  });
  if (flow.coverage() < 0.05)
    deck.refuse(key, "covers little or none of the domain; check the units");
  if (flow.coverage() < 0.9) {
    deck.warn(fmt::format("{} covers only {:.0f}% of the domain; the rest starts as its edges",
                          deck.quote(key), 100 * flow.coverage()));
  }
  settings.initial_flow = flow;
  for (Opening& opening : settings.openings) {
    if (opening.kind != OpeningKind::windkessel) continue;
    const Index3 cell =
        grid.cell_of(plus(opening.centre, times(opening.normal, 2 * grid.spacing[0])));
    std::array<double, 4> values{};
    flow({cell, shifted(cell, {1, 1, 1})}, values.data());
    // With a developed profile, the mean speed is about half of the middle's.
    const double outflow =
        opening.section == nullptr
            ? 0
            : -dot({values[0], values[1], values[2]}, opening.normal) * opening.section->area() / 2;
    opening.start_pressure = values[3] - opening.resistance[0] * outflow;
  }
}

}  // namespace kernos::lbm
