// Neighbours within a cutoff, or the nearest ones. One piece is a whole frame.
#include <fmt/format.h>

#include <numeric>

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

// On the first rank, which alone writes and reports them.
NeighbourList pooled(NeighbourList own) {
  return {ranks::gathered(std::move(own.points), ranks::To::first),
          ranks::gathered(std::move(own.distances), ranks::To::first)};
}

class NeighbourTask : public Task {
 public:
  NeighbourTask(Job& job, const io::PointValues& shown) : job_(job) {
    job.point_values.push_back(shown);
  }

  std::string name() const final { return "neighbors"; }
  bool writes_as_it_goes() const final { return true; }
  std::int64_t end_of(std::size_t /*frame*/) const final { return 1; }
  Band piece_from(std::size_t /*frame*/, std::int64_t /*first*/) const final { return {0, 1}; }

  void report(cases::Report& report) const override {
    report.results["neighbors"]["closest"] = closest_;
    if (doubt_) report.warnings["images"] = *doubt_;
  }

 protected:
  double all_rows() const { return job_.survey.scaled_up(job_.survey.row_starts.back()); }

  // Returns the bytes that the points and one number for each take.
  double plan_points(cases::Plan& plan) const {
    plan.memory += job_.cell_list_bytes();
    return 32 * all_rows();
  }

  // Of the present frame.
  std::optional<std::string> images_doubt(const std::string& subject, double distance) const {
    const double limit = job_.source.sample().lattice.unique_range();
    if (job_.metric.reach_of(distance) <= limit * (1 + 1e-12)) return std::nullopt;
    return fmt::format(
        "{} beyond {:g}, half the shortest period of {}, and only the nearest image of each point "
        "is counted; repeat the cell to make it larger, or stay within that",
        subject, limit, job_.source.place());
  }

  // row_of(k) is the first point of a list's entry.
  template <class RowOf>
  void note_closest(std::size_t frame, const NeighbourList& list, const RowOf& row_of) {
    const auto least = std::ranges::min_element(list.distances);
    if (least == list.distances.end()) return;
    if (!closest_.is_null() && closest_.at("distance").get<double>() <= *least) return;
    const std::int64_t k = least - list.distances.begin();
    closest_ = pair_entry(job_, frame, {row_of(k), list.points[k]}, *least);
  }

  Job& job_;
  Json closest_;
  std::optional<std::string> doubt_;
};

class CutoffTask final : public NeighbourTask {
 public:
  CutoffTask(Job& job, double cutoff, bool wants_list)
      : NeighbourTask(job, {"neighbors/counts", true}),
        cutoff_(cutoff, true),
        wants_list_(wants_list) {}

  void look_at_frame(std::size_t /*frame*/) override {
    has_images_ = has_images_ || cutoff_.has_images(job_.source.sample().lattice, job_.metric);
    if (!doubt_ && !has_images_)
      doubt_ = images_doubt(job_.deck.quote("neighbors.cutoff") + " reaches", cutoff_.distance);
  }

  double plan(cases::Plan& plan) override {
    plan.description.push_back(fmt::format("neighbours up to {:g}{}", cutoff_.distance,
                                           has_images_ ? ", with every image" : ""));
    if (doubt_) plan.warnings.push_back(*doubt_);
    return plan_points(plan);
  }

  void lay_out() override {
    job_.file->create_growing("neighbors/counts", Element::int64, {});
    if (!wants_list_) return;
    job_.file->create_growing("neighbors/pairs", Element::int64, {2});
    job_.file->create_growing("neighbors/distances", Element::float64, {});
  }

  void run(std::size_t frame, Band /*piece*/) override {
    const NeighbourCounts counts =
        job_.solver->count_within(cutoff_, own_share({0, job_.survey.frames[frame].rows}));
    const std::vector<int> of_points = ranks::gathered(counts.of_points, ranks::To::first);
    const std::vector<int> in_rows = ranks::gathered(counts.in_rows);
    ranks::on_first([&] {
      job_.write_rows("neighbors/counts", frame, Counts(of_points.begin(), of_points.end()));
    });
    const auto pairs = std::accumulate(in_rows.begin(), in_rows.end(), std::int64_t{0});
    if (wants_list_) write_list(frame, in_rows, pairs);
    pair_starts_.push_back(pair_starts_.back() + pairs);
  }

  void report(cases::Report& report) const override {
    report.columns.push_back({"neighbor_pairs", static_cast<double>(pair_starts_.back())});
    const double ends =
        static_cast<double>(pair_starts_.back()) * (job_.source.has_two_sets() ? 1 : 2);
    report.results["neighbors"] = {
        {"pairs", pair_starts_.back()},
        {"mean_count", ends / static_cast<double>(std::max<std::int64_t>(
                                  job_.survey.row_starts[pair_starts_.size() - 1], 1))}};
    NeighbourTask::report(report);
  }

  Json save() const override { return {{"pair_starts", pair_starts_}, {"closest", closest_}}; }
  void restore(const Json& saved) override {
    pair_starts_ = saved.at("pair_starts").get<Counts>();
    closest_ = saved.at("closest");
  }

  void finish() override {
    job_.file->write("neighbors/pair_start", {std::ssize(pair_starts_)}, pair_starts_);
  }

 private:
  void require_room(std::int64_t pairs) const {
    if (const auto lack = job_.lack_of_room(24 * static_cast<double>(pairs))) {
      throw std::runtime_error(
          fmt::format("the {} neighbour pairs of {} need {}; lower neighbors.cutoff, or set "
                      "neighbors.list = false",
                      pairs, job_.source.place(), *lack));
    }
  }

  NeighbourList list_band(Band rows, const Counts& starts) const {
    const auto cut = [&](int rank) {
      const std::int64_t before = starts.back() * rank / ranks::count();
      return std::ranges::lower_bound(starts, before) - starts.begin();
    };
    const Band own{cut(ranks::index()), cut(ranks::index() + 1)};
    Counts own_starts;
    for (std::int64_t row = own.first; row <= own.last; ++row)
      own_starts.push_back(starts[row] - starts[own.first]);
    return pooled(job_.solver->list_within(cutoff_, {rows.first + own.first, rows.first + own.last},
                                           own_starts));
  }

  void write_list(std::size_t frame, const std::vector<int>& in_rows, std::int64_t pairs) {
    constexpr std::int64_t pairs_per_band = 1 << 23;
    ranks::on_first([&] { require_room(pairs); });
    std::int64_t written = pair_starts_.back();
    for (Band rows; rows.last < std::ssize(in_rows); rows.first = rows.last) {
      Counts starts{0};
      while (rows.last < std::ssize(in_rows) && starts.back() < pairs_per_band)
        starts.push_back(starts.back() + in_rows[rows.last++]);
      const NeighbourList list = list_band(rows, starts);
      ranks::on_first([&] {
        std::vector<Pair> listed(list.points.size());
        for (std::int64_t row = 0; row < rows.last - rows.first; ++row) {
          for (std::int64_t k = starts[row]; k < starts[row + 1]; ++k)
            listed[k] = {rows.first + row, list.points[k]};
        }
        job_.file->add_rows("neighbors/pairs", written, starts.back(), listed.data());
        job_.file->add_rows("neighbors/distances", written, starts.back(), list.distances.data());
        note_closest(frame, list, [&](std::int64_t k) { return listed[k][0]; });
      });
      written += starts.back();
    }
  }

  Reach cutoff_;
  bool has_images_ = false;
  bool wants_list_;
  Counts pair_starts_{0};
};

class NearestTask final : public NeighbourTask {
 public:
  NearestTask(Job& job, std::int64_t count)
      : NeighbourTask(job, {"neighbors/radius", false}), count_(count) {}

  void look_at_frame(std::size_t frame) override {
    const PairSet& pairs = job_.survey.frames[frame];
    if (pairs.rows == 0) return;
    const int partners = pairs.columns(0) - std::ranges::max(excluded_by_row(
                                                job_.source.sample().exclusions, pairs, true));
    if (count_ <= partners) return;
    job_.deck.refuse("neighbors.k", fmt::format("is more than the {} other points in {}", partners,
                                                job_.source.place()));
  }

  double plan(cases::Plan& plan) override {
    plan.description.push_back(fmt::format("the {} nearest to each point", count_));
    plan.memory += 32 * static_cast<double>(count_) * job_.survey.most_rows;
    const double bytes = plan_points(plan);
    return bytes + 16 * static_cast<double>(count_) * all_rows();
  }

  void lay_out() override {
    job_.file->create_growing("neighbors/indices", Element::int64, {count_});
    job_.file->create_growing("neighbors/distances", Element::float64, {count_});
    job_.file->create_growing("neighbors/radius", Element::float64, {});
  }

  void run(std::size_t frame, Band /*piece*/) override {
    const Band rows{0, job_.survey.frames[frame].rows};
    if (rows.last == 0) return;
    const NeighbourList list =
        pooled(job_.solver->nearest(static_cast<int>(count_), own_share(rows)));
    ranks::on_first([&] { write_frame(frame, list); });
  }

  Json save() const override { return closest_; }
  void restore(const Json& saved) override { closest_ = saved; }

 private:
  void write_frame(std::size_t frame, const NeighbourList& list) {
    std::vector<double> radii;
    for (std::int64_t k = count_; k <= std::ssize(list.distances); k += count_)
      radii.push_back(list.distances[k - 1]);
    if (!doubt_) doubt_ = images_doubt("the nearest neighbours reach", std::ranges::max(radii));
    job_.write_rows("neighbors/indices", frame, Counts(list.points.begin(), list.points.end()));
    job_.write_rows("neighbors/distances", frame, list.distances);
    job_.write_rows("neighbors/radius", frame, radii);
    note_closest(frame, list, [&](std::int64_t k) { return k / count_; });
  }

  std::int64_t count_;
};

}  // namespace

std::unique_ptr<Task> make_neighbour_task(deck::Deck& deck, const Keys& keys, Job& job) {
  if (!deck.has("neighbors")) return nullptr;
  const std::optional<double> cutoff = deck.find(keys.cutoff);
  const std::optional<std::int64_t> count = deck.find(keys.nearest);
  if (cutoff.has_value() == count.has_value()) deck.refuse("neighbors", "needs either cutoff or k");
  if (cutoff) return std::make_unique<CutoffTask>(job, *cutoff, deck.get(keys.list));
  return std::make_unique<NearestTask>(job, count.value_or(1));
}

}  // namespace kernos::pairs
