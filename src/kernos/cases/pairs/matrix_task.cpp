// Every distance, written band by band.
#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {
namespace {

class MatrixTask final : public Task {
 public:
  MatrixTask(Job& job, bool is_square) : job_(job), is_square_(is_square) {}

  std::string name() const override { return "matrix"; }

  bool needs_every_frame() const override { return true; }

  double plan(cases::Plan& plan) override {
    const std::vector<PairSet>& frames = job_.survey.frames;
    const auto differs = [&](const PairSet& frame) {
      return frame.rows != frames[0].rows || frame.points != frames[0].points;
    };
    if (!is_condensed() && std::ranges::any_of(frames, differs)) {
      job_.deck.refuse("pairs.matrix",
                       "needs frames of one size, unless it is condensed; choose one frame with "
                       "points.start and points.stop");
    }
    for (const PairSet& frame : frames)
      starts_.push_back(starts_.back() + entries_of(frame).size());
    const auto value_bytes = static_cast<double>(bytes_of(job_.precision));
    const std::int64_t band = std::max<std::int64_t>(entries_per_band, job_.survey.most_points);
    plan.memory += value_bytes * static_cast<double>(std::min(band, starts_.back()));
    return value_bytes * static_cast<double>(starts_.back());
  }

  bool writes_as_it_goes() const override { return true; }

  void lay_out() override {
    const PairSet entries = entries_of(job_.survey.frames[0]);
    const std::int64_t frames = std::ssize(job_.survey.frames);
    io::Shape shape{entries.rows, entries.columns(0)};
    // A single frame has no axis of its own.
    if (frames > 1) shape.insert(shape.begin(), frames);
    job_.file->create("distances", element_of(job_.precision),
                      is_condensed() ? io::Shape{starts_.back()} : shape);
    job_.file->add_list("frame_start", starts_);
  }

  std::int64_t end_of(std::size_t frame) const override { return job_.survey.frames[frame].rows; }
  Band piece_from(std::size_t frame, std::int64_t first) const override {
    return entries_of(job_.survey.frames[frame]).band_from(first, entries_per_band);
  }

  void run(std::size_t frame, Band rows) override {
    const PairSet entries = entries_of(job_.survey.frames[frame]);
    if (entries.size(rows) == 0) return;
    const Band own = own_share(entries, rows);
    band_.resize(entries.size(own) * bytes_of(job_.precision));
    job_.solver->compute_matrix(entries, own);
    job_.solver->read_matrix(band_.data());
    band_ = ranks::gathered(std::move(band_), ranks::To::first);
    ranks::on_first([&] { write_band(frame, entries, rows); });
  }

 private:
  static constexpr std::int64_t entries_per_band = 1 << 23;

  void write_band(std::size_t frame, const PairSet& entries, Band rows) const {
    if (is_condensed()) {
      job_.file->add_rows("distances", starts_[frame] + entries.row_start(rows.first),
                          entries.size(rows), band_.data());
    } else {
      job_.file->add_rows("distances", static_cast<std::int64_t>(frame) * entries.rows + rows.first,
                          rows.last - rows.first, band_.data());
    }
  }

  bool is_condensed() const { return !is_square_ && !job_.source.has_two_sets(); }

  PairSet entries_of(const PairSet& frame) const {
    return is_square_ ? PairSet::square(frame.points) : frame;
  }

  Job& job_;
  bool is_square_;
  std::vector<std::int64_t> starts_{0};
  std::vector<std::byte> band_;
};

}  // namespace

std::unique_ptr<Task> make_matrix_task(deck::Deck& deck, const Keys& keys, Job& job) {
  if (!deck.get(keys.matrix)) return nullptr;
  if (deck.has(keys.exclude.path))
    deck.refuse(keys.exclude.path,
                "cannot leave holes in a matrix; list the remaining pairs with [neighbors]");
  return std::make_unique<MatrixTask>(
      job, !job.source.has_two_sets() && deck.get(keys.layout) == "square");
}

}  // namespace kernos::pairs
