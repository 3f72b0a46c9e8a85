// Turns the deck's frames into the solver's samples, one after the other.
#pragma once

#include "kernos/cases/pairs/sources/cell_choice.hpp"
#include "kernos/cases/pairs/sources/point_choice.hpp"

namespace kernos::pairs {

// A sample, with what else the tasks need to know of its frame.
struct SampledFrame {
  Sample sample;
  Species species{};  // of the first set
  std::vector<int>
      atoms{};  // of each point in its file, if a selection or centres make that another number
  std::int64_t randoms = 0;  // they are the last points
  std::int64_t decoded = 0;  // the points that were read for it
  std::string place{};       // such as "frame 3 of FILE"
  std::set<std::string> doubts{};
};

// Once it is made, it changes nothing but itself, so another thread can read with it.
class SampleReader {
 public:
  SampleReader(deck::Deck& deck, const Keys& keys, const Metric& metric, bool uses_weights);

  // The key to blame for the job's size.
  const std::string& key() const { return key_; }
  bool has_two_sets() const { return other_.has_value(); }
  bool has_two_files() const { return other_ && other_->file; }
  bool chooses_atoms() const { return chooses_atoms_; }
  std::string description() const;
  std::optional<std::string> length_unit() const;

  // HDF5 allows only one thread, and a program's arrays need no decoding.
  bool can_read_ahead() const;

  // Empty past the end. Going back starts again from the first frame.
  std::optional<SampledFrame> read(std::int64_t index);

  // Without decoding them.
  std::int64_t count_frames() const;

  // Whether each selection has chosen some atom so far.
  bool has_found_any() const;
  void refuse_empty_selections() const;

 private:
  struct Set {
    std::optional<FrameSource>
        file;  // none for random points, or for a second set of the first file
    PointChoice choice;
    std::optional<NamedAtoms> atoms{};
    std::optional<Frame> fixed{};  // a second file's only frame
  };

  Set open_set(deck::Deck& deck, const Keys& keys, const FileKeys& file_keys,
               const AtomKeys* atom_keys, bool uses_weights) const;
  void name_atoms(deck::Deck& deck, const Keys& keys);
  void fix_if_single(Set& set, const FileKeys& keys);
  void rewind();
  FrameSource* moving_other();  // null unless the second set has a trajectory of its own
  void prepare(Frame& frame, Set& set, SampledFrame& sampled) const;
  PointSet second_set(Set& set, const Frame& first, SampledFrame& sampled);
  void join(PointSet second, SampledFrame& sampled) const;
  void exclude_pairs(const std::vector<int>& atoms, Sample& sample);
  void collect_doubts(std::set<std::string>& doubts);

  const deck::Deck& deck_;
  std::string key_;
  std::optional<std::int64_t> random_count_;
  std::optional<std::int64_t> dimensions_;
  std::int64_t seed_ = 0;
  FrameRange range_;
  CellChoice cell_;
  Metric metric_;
  MetricArguments arguments_;
  std::optional<std::string> exclude_;
  Set first_;
  std::optional<Set> other_, randoms_;
  bool chooses_atoms_ = false;
  std::int64_t next_ = 0;
};

}  // namespace kernos::pairs
