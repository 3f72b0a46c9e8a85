#include "kernos/cases/pairs/shown_points.hpp"

namespace kernos::pairs {
namespace {

bool has_other_atoms(const Job& job) {
  return job.source.reader().chooses_atoms() && job.source.has_two_sets();
}

}  // namespace

void lay_out_points(const Job& job) {
  if (job.point_values.empty()) return;
  job.file->create_growing("points", Element::float64, {3});
  if (job.source.reader().chooses_atoms()) job.file->create_growing("atoms", Element::int64, {});
  if (has_other_atoms(job)) job.file->create_growing("other_atoms", Element::int64, {});
}

void write_points(const Job& job, std::size_t frame) {
  if (job.point_values.empty()) return;
  const PairSet& pairs = job.survey.frames[frame];
  std::vector<Vector3> shown(pairs.rows);
  for (int k = 0; k < pairs.rows; ++k) shown[k] = job.source.sample().points.place(k);
  job.write_rows("points", frame, shown);
  const Counts atoms(job.source.frame().atoms.begin(), job.source.frame().atoms.end());
  if (job.source.reader().chooses_atoms()) job.write_rows("atoms", frame, atoms);
  if (has_other_atoms(job)) {
    job.file->add_rows("other_atoms", job.survey.column_starts[frame], pairs.points - pairs.rows,
                       atoms.data() + pairs.rows);
  }
}

void finish_points(const Job& job) {
  if (job.point_values.empty()) return;
  const Survey& survey = job.survey;
  job.file->write("point_start", {std::ssize(survey.row_starts)}, survey.row_starts);
  if (has_other_atoms(job))
    job.file->write("other_start", {std::ssize(survey.column_starts)}, survey.column_starts);
  if (!job.folder) return;
  std::vector<io::PointValues> values = job.point_values;
  if (job.source.reader().chooses_atoms()) values.push_back({"atoms", true});
  io::write_point_index(job.folder->point_index(), job.folder->pairs().filename(), values,
                        survey.row_starts);
}

}  // namespace kernos::pairs
