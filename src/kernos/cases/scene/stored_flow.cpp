#include "kernos/cases/scene/stored_flow.hpp"

#include "kernos/core/errors.hpp"
#include "kernos/core/vector.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::cases {

io::Path snapshot_named(const io::Path& path) {
  if (!std::filesystem::is_directory(path)) return path;
  const auto snapshots = io::OutputFolder(path).snapshots();
  if (snapshots.empty()) throw InputError("the folder holds no snapshot; run kernos-lbm first");
  return snapshots.rbegin()->second;
}

StoredFlow::StoredFlow(io::Path path, const Grid& target) try
    : path_(std::move(path)), target_(target) {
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

double StoredFlow::coverage() const {
  double share = 1;
  for (int face = 0; face < 2 * target_.dimensions; face += 2) {
    const double slack = grid_.cells[axis_of(face)] > 1 ? grid_.spacing[0] : HUGE_VAL;
    share *=
        std::max(std::min(grid_.face_position(face + 1) + slack, target_.face_position(face + 1)) -
                     std::max(grid_.face_position(face) - slack, target_.face_position(face)),
                 0.0) /
        target_.length(axis_of(face));
  }
  return share;
}

Box StoredFlow::stored_around(const Box& box) const {
  return overlap(
      {shifted(grid_.cell_of(target_.centre(shifted(box.low, {-1, -1, -1}))), {-1, -1, -1}),
       shifted(grid_.cell_of(target_.centre(box.high)), {2, 2, 2})},
      grid_.domain());
}

std::vector<double> StoredFlow::read(const char* name, int components, const Box& stored) const {
  const io::Hdf5File file(path_, io::Hdf5File::Mode::read);
  if (!file.has_dataset(name)) return {};
  std::vector<double> numbers(components * stored.size());
  file.open(name).read_numbers(stored, std::array{0, 1, 2}, numbers.data());
  return numbers;
}

template <class Visit>
void StoredFlow::visit_corners(const Box& stored, const Index3& cell, const Visit& visit) const {
  const Vector3 point = target_.centre(cell);
  const Index3 first = grid_.cell_of(minus(point, times(grid_.spacing, 0.5)));
  const Vector3 beyond = minus(point, grid_.centre(first));
  visit_cells({{}, {2, 2, 2}}, [&](const Index3& corner) {
    double weight = 1;
    Index3 near{};
    for (int axis = 0; axis < 3; ++axis) {
      const double fraction = std::clamp(beyond[axis] / grid_.spacing[axis], 0.0, 1.0);
      weight *= corner[axis] == 0 ? 1 - fraction : fraction;
      near[axis] = std::min(first[axis] + corner[axis], stored.high[axis] - 1);
    }
    visit(stored.offset_of(near), weight);
  });
}

// A solid cell counts for the velocity, as the wall that it is, and hardly for the pressure.
void StoredFlow::operator()(const Box& box, double* values) const {
  const Box stored = stored_around(box);
  const std::vector<double> velocity = read("velocity", 3, stored);
  const std::vector<double> pressure = read("pressure", 1, stored);
  const std::vector<double> label = read("label", 1, stored);
  visit_cells(box, [&](const Index3& cell) {
    std::array<double, 4> flow{};
    double fluid = 0;
    visit_corners(stored, cell, [&](std::int64_t at, double weight) {
      for (int axis = 0; axis < 3; ++axis) flow[axis] += weight * velocity[3 * at + axis];
      if (label[at] != 0) weight *= 1e-9;
      flow[3] += weight * pressure[at];
      fluid += weight;
    });
    flow[3] /= fluid;
    std::ranges::copy(flow, values + 4 * box.offset_of(cell));
  });
}

std::vector<double> StoredFlow::solid_shares(const Box& box) const {
  const Box stored = stored_around(box);
  const std::vector<double> label = read("label", 1, stored);
  std::vector<double> shares(box.size());
  visit_cells(box, [&](const Index3& cell) {
    visit_corners(stored, cell, [&](std::int64_t at, double weight) {
      if (label[at] != 0) shares[box.offset_of(cell)] += weight;
    });
  });
  return shares;
}

std::map<Index3, int> StoredFlow::opening_cells(const Box& box) const {
  const Box stored = stored_around(box);
  const std::vector<double> marks = read("opening", 1, stored);
  const Vector3 reach = times(plus(grid_.spacing, target_.spacing), 0.499);
  std::map<Index3, int> cells;
  for (std::int64_t at = 0; at < std::ssize(marks); ++at) {
    if (marks[at] == 0) continue;
    const Vector3 centre = grid_.centre(stored.cell_at(at));
    const Box near{target_.cell_of(minus(centre, reach)),
                   shifted(target_.cell_of(plus(centre, reach)), {1, 1, 1})};
    visit_cells(overlap(near, box),
                [&](const Index3& cell) { cells[cell] = static_cast<int>(marks[at]) - 1; });
  }
  return cells;
}

}  // namespace kernos::cases
