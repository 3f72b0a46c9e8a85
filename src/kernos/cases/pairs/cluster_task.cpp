// Friends of friends and DBSCAN. One piece is a whole frame, and the first rank alone works on it.
#include <fmt/format.h>

#include <numeric>

#include "kernos/cases/pairs/curves.hpp"

namespace kernos::pairs {
namespace {

using cases::Json;

class ClusterTask final : public Task {
 public:
  ClusterTask(deck::Deck& deck, const Keys& keys, Job& job)
      : job_(job),
        cutoff_(deck.get(keys.linking_length), true),
        least_points_(static_cast<int>(std::min(deck.get(keys.least_points), most_points))) {
    if (job.source.has_two_sets())
      deck.refuse("clusters", "takes one set of points; remove [other]");
    job.point_values.insert(job.point_values.end(),
                            {{"clusters/labels", true}, {"clusters/size", true}});
  }

  std::string name() const override { return "clusters"; }
  bool writes_as_it_goes() const override { return true; }
  std::int64_t end_of(std::size_t /*frame*/) const override { return 1; }
  Band piece_from(std::size_t /*frame*/, std::int64_t /*first*/) const override { return {0, 1}; }

  double plan(cases::Plan& plan) override {
    plan.memory += job_.cell_list_bytes() + 20.0 * job_.survey.most_points;
    plan.description.push_back(
        least_points_ > 1
            ? fmt::format("DBSCAN, with {} points up to {:g}", least_points_, cutoff_.distance)
            : fmt::format("friends of friends up to {:g}", cutoff_.distance));
    return 40 * job_.survey.scaled_up(job_.survey.row_starts.back());
  }

  void lay_out() override {
    for (const char* name : {"clusters/labels", "clusters/size"})
      job_.file->create_growing(name, Element::int64, {});
  }

  void run(std::size_t frame, Band /*piece*/) override {
    ranks::on_first([&] {
      Counts labels(job_.survey.frames[frame].points);
      Counts sizes(job_.solver->write_clusters(cutoff_, least_points_, labels.data()));
      for (const std::int64_t label : labels) ++(label < 0 ? noise_ : sizes[label]);
      job_.write_rows("clusters/labels", frame, labels);
      for (std::int64_t& entry : labels) entry = entry < 0 ? 0 : sizes[entry];
      job_.write_rows("clusters/size", frame, labels);
      for (const std::int64_t size : sizes) ++of_size_[size];
      counts_.push_back(std::ssize(sizes));
      largest_.push_back(sizes.empty() ? 0 : std::ranges::max(sizes));
    });
  }

  void report(cases::Report& report) const override {
    std::int64_t count = 0;
    for (const auto& [size, clusters] : of_size_) count += clusters;
    const std::int64_t largest = of_size_.empty() ? 0 : of_size_.rbegin()->first;
    report.columns.push_back({"clusters", static_cast<double>(count)});
    report.results["clusters"] = {
        {"count", count},
        {"mean_count", static_cast<double>(count) /
                           static_cast<double>(std::max<std::size_t>(counts_.size(), 1))},
        {"largest", largest},
        {"noise", noise_}};
    report.conclusions.push_back(fmt::format("the largest cluster has {} points", largest));
  }

  Json save() const override {
    return {{"of_size", of_size_}, {"counts", counts_}, {"largest", largest_}, {"noise", noise_}};
  }

  void restore(const Json& saved) override {
    saved.at("of_size").get_to(of_size_);
    saved.at("counts").get_to(counts_);
    saved.at("largest").get_to(largest_);
    saved.at("noise").get_to(noise_);
  }

  void finish() override {
    curves().write(job_);
    job_.file->write("clusters/frame_counts", {std::ssize(counts_)}, counts_);
    job_.file->write("clusters/frame_largest", {std::ssize(largest_)}, largest_);
  }
  std::string picture() const override { return curves().draw(); }

 private:
  Curves curves() const {
    Curves curves{.name = "clusters", .across = {"size", "points", true}};
    std::vector<double> counts;
    for (const auto& [size, count] : of_size_) {
      curves.positions.push_back(static_cast<double>(size));
      counts.push_back(static_cast<double>(count));
    }
    curves.add("size", "sizes", curves.positions, {}, true);
    curves.add("count", "counts", counts, {}, true);
    // Most large sizes come up just once, so only the running sum makes a curve.
    std::partial_sum(counts.rbegin(), counts.rend(), counts.rbegin());
    curves.add_panel({"clusters", "", true}, {"of that size or more", counts});
    return curves;
  }

  Job& job_;
  Reach cutoff_;
  int least_points_;
  std::map<std::int64_t, std::int64_t> of_size_;
  Counts counts_, largest_;  // by frame
  std::int64_t noise_ = 0;
};

}  // namespace

std::unique_ptr<Task> make_cluster_task(deck::Deck& deck, const Keys& keys, Job& job) {
  return deck.has("clusters") ? std::make_unique<ClusterTask>(deck, keys, job) : nullptr;
}

}  // namespace kernos::pairs
