// One thing that a run computes. It works through each frame in pieces, each a step of the run.
#pragma once

#include "kernos/cases/pairs/survey.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/output/growing_file.hpp"
#include "kernos/output/output_folder.hpp"
#include "kernos/output/point_index.hpp"
#include "kernos/pairs/solver.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::pairs {

// What the tasks share.
struct Job {
  const deck::Deck& deck;
  Precision precision;
  Metric metric;
  std::optional<io::OutputFolder> folder;  // without one, the file stays in memory
  SampleSource source;
  std::string length_unit{};                    // for the pictures
  std::vector<io::PointValues> point_values{};  // that the tasks write for ParaView
  Survey survey{};
  std::unique_ptr<Solver> solver{};
  std::unique_ptr<io::GrowingFile> file{};  // on the first rank

  std::string distance_unit() const {
    if (metric.kind == MetricKind::angle) return "degrees";
    if (!metric.ignores_origin() || metric.is_standardised()) return "";
    return length_unit + (metric.kind == MetricKind::sqeuclidean ? "²" : "");
  }

  // One row for each point of the frame's first set.
  template <class Value>
  void write_rows(const std::string& dataset, std::size_t frame,
                  const std::vector<Value>& values) const {
    file->add_rows(dataset, survey.row_starts[frame], survey.frames[frame].rows, values.data());
  }

  double cell_list_bytes() const {
    return static_cast<double>(28 + bytes_of(precision) * std::max(survey.dimensions, 3)) *
           survey.most_points;
  }

  const io::GrowingFile& open_file(const std::optional<io::Ledger>& so_far = {}) {
    if (!file)
      file = folder ? std::make_unique<io::GrowingFile>(folder->pairs(), so_far)
                    : std::make_unique<io::GrowingFile>();
    return *file;
  }

  // Such as "9 GiB of disk, but 1 GiB is available", unless the file has room for that many more
  // bytes.
  std::optional<std::string> lack_of_room(double bytes) const {
    const double room =
        folder ? io::disk_available(folder->path()) : static_cast<double>(host_memory_available());
    if (bytes <= room) return std::nullopt;
    return io::format_bytes(bytes) + (folder ? " of disk" : " of memory") + ", but " +
           io::format_bytes(room) + " is available";
  }
};

// This rank's part of a band of pairs.
inline Band own_share(const PairSet& pairs, Band band) {
  return pairs.share_of(band, ranks::index(), ranks::count());
}

// The same where each row is as much work as any other.
inline Band own_share(Band band) {
  const auto cut = [&](int rank) {
    return band.first + (band.last - band.first) * rank / ranks::count();
  };
  return {cut(ranks::index()), cut(ranks::index() + 1)};
}

class Task {
 public:
  // Without a matrix. Like all pieces it is the same on every backend, so checkpoints can move.
  static constexpr std::int64_t pairs_per_piece = std::int64_t{1} << 32;

  virtual ~Task() = default;

  // Of its part of a checkpoint.
  virtual std::string name() const = 0;

  // Sees each frame once, as the source's sample: in the survey, or else just before its work.
  virtual void look_at_frame(std::size_t /*frame*/) {}

  // Whether it cannot plan from the frames that it has seen, if there are more.
  virtual bool needs_every_frame() const { return false; }

  // Whenever another frame has become the source's sample, and before its pieces are asked for.
  virtual void prepare_frame() {}

  // After the survey. Adds its lines and memory, and returns the bytes that it will write.
  virtual double plan(cases::Plan& plan) = 0;

  // A frame's work runs from 0 to end_of(frame), in units of the task's choosing.
  virtual std::int64_t end_of(std::size_t frame) const = 0;
  virtual Band piece_from(std::size_t frame, std::int64_t first) const = 0;
  // The ranks share the piece, and pool their results.
  virtual void run(std::size_t frame, Band piece) = 0;
  // Whether pieces give exactly the same when they are run as one.
  virtual bool joins_pieces() const { return false; }

  // Whether it writes to the job's file before the end. If so, it lays out its datasets there.
  virtual bool writes_as_it_goes() const { return false; }
  virtual void lay_out() {}  // on the first rank

  virtual void report(cases::Report& /*report*/) const {}
  virtual cases::Json save() const { return {}; }
  virtual void restore(const cases::Json& /*saved*/) {}
  virtual void finish() {}                            // on the first rank
  virtual std::string picture() const { return {}; }  // of the finished task
};

// Each is null if the deck does not ask for it.
std::unique_ptr<Task> make_statistics_task(deck::Deck& deck, const Keys& keys, Job& job);
std::unique_ptr<Task> make_matrix_task(deck::Deck& deck, const Keys& keys, Job& job);
std::unique_ptr<Task> make_histogram_task(deck::Deck& deck, const Keys& keys, Job& job);
std::unique_ptr<Task> make_neighbour_task(deck::Deck& deck, const Keys& keys, Job& job);
std::unique_ptr<Task> make_structure_factor_task(deck::Deck& deck, const Keys& keys, Job& job);
std::unique_ptr<Task> make_cluster_task(deck::Deck& deck, const Keys& keys, Job& job);

// It is a run's only task.
std::unique_ptr<Task> make_correlation_task(deck::Deck& deck, const Keys& keys, Job& job);

// Whether the deck asks for a result that turns off those of a run without a deck.
inline bool has_own_result(const deck::Deck& deck) {
  return deck.has("neighbors") || deck.has("clusters") || deck.has("structure_factor");
}

inline bool has_histogram(const deck::Deck& deck) {
  return deck.has("histogram") || (deck.is_implied() && !has_own_result(deck));
}

// A pair of the present frame, as the summary and checkpoints have it.
inline cases::Json pair_entry(const Job& job, std::size_t frame, const Pair& pair,
                              double distance) {
  cases::Json entry{{"frame", frame}, {"i", pair[0]}, {"j", pair[1]}, {"distance", distance}};
  const std::vector<int>& atoms = job.source.frame().atoms;
  if (job.source.reader().chooses_atoms())
    entry["atoms"] = {atoms[pair[0]], atoms[job.survey.frames[frame].column_base() + pair[1]]};
  return entry;
}

}  // namespace kernos::pairs
