#include "kernos/cases/pairs/sources/sample_reader.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernos/cases/pairs/sources/coordinates.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/pairs/random_points.hpp"

namespace kernos::pairs {
namespace {

MetricArguments read_arguments(deck::Deck& deck, const Keys& keys, const Metric& metric) {
  const auto read_if = [&](bool applies, const Key<std::vector<double>>& key) {
    const auto numbers = applies ? deck.find(key) : std::nullopt;
    if (numbers && std::ranges::count(*numbers, 0) == std::ssize(*numbers))
      deck.refuse(key.path, "needs an entry that is not 0");
    return numbers.value_or(std::vector<double>{});
  };
  return {read_if(metric.takes_weights(), keys.weights),
          read_if(metric.kind == MetricKind::seuclidean, keys.variances),
          read_if(metric.kind == MetricKind::mahalanobis, keys.inverse_covariance)};
}

std::vector<int> atoms_of(PointSet& set) {
  if (set.atoms.empty()) {
    set.atoms.resize(set.points.size());
    std::iota(set.atoms.begin(), set.atoms.end(), 0);
  }
  return std::move(set.atoms);
}

// The topology's bonds, as pairs of the sample.
std::vector<std::array<int, 2>> bonded_pairs(const Exclusions& bonds, const std::vector<int>& atoms,
                                             const PairSet& pairs) {
  std::vector<int> columns(bonds.groups.size(), -1);
  for (int k = pairs.column_base(); k < pairs.points; ++k) columns[atoms[k]] = k;
  std::vector<std::array<int, 2>> bonded;
  for (int row = 0; row < pairs.rows; ++row) {
    for (const int atom : bonds.bonded_to(atoms[row])) {
      if (columns[atom] > row) bonded.push_back({row, columns[atom]});
    }
  }
  return bonded;
}

[[noreturn]] void refuse_other_length(const deck::Deck& deck, bool has_more) {
  deck.refuse("other.file", fmt::format("has {} frames than the first set; give it as many, or one",
                                        has_more ? "more" : "fewer"));
}

}  // namespace

SampleReader::SampleReader(deck::Deck& deck, const Keys& keys, const Metric& metric,
                           bool uses_weights)
    : deck_(deck),
      key_(deck.has(keys.random.path) ? keys.random.path : keys.points.file.path),
      random_count_(deck.find(keys.random)),
      dimensions_(deck.find(keys.dimensions)),
      cell_(deck, keys, metric),
      metric_(metric),
      arguments_(read_arguments(deck, keys, metric)),
      exclude_(random_count_ || deck.has("randoms") ? std::nullopt : deck.find(keys.exclude)),
      first_(open_set(deck, keys, keys.points, random_count_ ? nullptr : &keys.point_atoms,
                      uses_weights)) {
  if (first_.file) {
    range_ = {deck.get(keys.start), deck.find(keys.stop).value_or(range_.stop),
              deck.get(keys.stride)};
  } else {
    if (deck.has(keys.points.file.path))
      deck.refuse(key_, "and points.file both give the points; remove one");
    seed_ = deck.get(keys.seed);
    cases::require_memory(deck, key_, 32 * static_cast<double>(random_count_.value_or(0)),
                          static_cast<double>(host_memory_available()));
  }
  if (deck.has("randoms")) {
    randoms_.emplace(open_set(deck, keys, keys.randoms, nullptr, uses_weights));
    fix_if_single(*randoms_, keys.randoms);
    if (!randoms_->fixed) deck.refuse(keys.randoms.file.path, "must have just one frame");
  } else if (deck.has("other")) {
    other_.emplace(open_set(deck, keys, keys.other, &keys.other_atoms, uses_weights));
  }
  const std::optional<Set>& second = other_ ? other_ : randoms_;
  const auto unit = second && second->file ? second->file->length_unit() : std::nullopt;
  if (unit && length_unit() && unit != length_unit()) {
    deck.warn(
        fmt::format("the first set's lengths are in {} and the second's in {}, but they are "
                    "compared as they stand; convert one",
                    length_unit().value_or(""), *unit));
  }
  name_atoms(deck, keys);
  if (other_ && other_->file) fix_if_single(*other_, keys.other);
  rewind();
}

SampleReader::Set SampleReader::open_set(deck::Deck& deck, const Keys& keys,
                                         const FileKeys& file_keys, const AtomKeys* atom_keys,
                                         bool uses_weights) const {
  const bool is_first = &file_keys == &keys.points;
  const bool shares_file = !is_first && atom_keys != nullptr && !random_count_ &&
                           !deck.has(file_keys.file.path) &&
                           (deck.has(atom_keys->select.path) || deck.has(atom_keys->centres.path));
  std::optional<FrameSource> file;
  if (!shares_file && !(is_first && random_count_)) {
    io::TableOptions table;
    if (metric_.kind == MetricKind::angle) table.usual_columns = {"ra", "dec"};
    file.emplace(deck, file_keys, table);
    if (is_first && file->format() == io::FrameFormat::table)
      file->read_column(&io::TableOptions::species, deck.find(keys.species).value_or(""));
  }
  // Two sets of one file share its column of weights, if it has one.
  const bool shares_column =
      shares_file && first_.file && first_.file->format() == io::FrameFormat::table;
  PointChoice choice(deck, atom_keys, uses_weights && !shares_column ? &file_keys.weights : nullptr,
                     file ? &*file : nullptr);
  return {std::move(file), std::move(choice)};
}

void SampleReader::name_atoms(deck::Deck& deck, const Keys& keys) {
  const auto name = [&](Set& set, const AtomKeys& atom_keys, bool is_needed) {
    if (!set.file || (!is_needed && !deck.has(atom_keys.topology.path))) return;
    if (!set.atoms.emplace(deck, atom_keys, set.file->first_file()).has_own_file())
      set.file->name_atoms();
  };
  const bool shares_file = other_ && !other_->file;
  name(first_, keys.point_atoms, first_.choice.needs_names() || exclude_ || shares_file);
  if (other_) name(*other_, keys.other_atoms, other_->choice.needs_names());
  chooses_atoms_ = first_.choice.chooses() || (other_ && other_->choice.chooses());
  if (exclude_ && has_two_files())
    deck.refuse(keys.exclude.path,
                "needs both sets from one file; remove other.file, and choose with other.select");
  for (const PointChoice* choice : {&first_.choice, other_ ? &other_->choice : &first_.choice}) {
    if (choice->centres() && exclude_ && *exclude_ != "molecule" && *exclude_ != *choice->centres())
      deck.refuse(keys.exclude.path,
                  fmt::format("has no meaning for the centres of {}s", *choice->centres()));
  }
}

void SampleReader::fix_if_single(Set& set, const FileKeys& keys) {
  FrameSource& file = set.file.value();
  set.fixed = file.next();
  if (!set.fixed) deck_.refuse(keys.file.path, "holds no points");
  if (file.skip()) set.fixed.reset();
}

std::string SampleReader::description() const {
  const auto of = [](const Set& set) {
    return (set.file ? set.file->description() : "of the same") + set.choice.description();
  };
  return (first_.file ? of(first_) : fmt::format("uniform in the unit cube, seed {}", seed_)) +
         (other_ ? ", against those " + of(*other_) : "") +
         (randoms_ ? ", with the randoms " + of(*randoms_) : "");
}

std::optional<std::string> SampleReader::length_unit() const {
  return first_.file ? first_.file->length_unit() : std::nullopt;
}

bool SampleReader::can_read_ahead() const {
  const auto can = [](const Set& set) {
    return !set.file || (set.file->format() != io::FrameFormat::hdf5 &&
                         set.file->format() != io::FrameFormat::array);
  };
  return can(first_) && (!other_ || can(*other_));
}

FrameSource* SampleReader::moving_other() {
  return other_ && other_->file && !other_->fixed ? &*other_->file : nullptr;
}

void SampleReader::rewind() {
  next_ = 0;
  if (first_.file) first_.file->rewind(range_);
  if (FrameSource* const other = moving_other()) other->rewind(range_);
}

std::int64_t SampleReader::count_frames() const {
  const std::int64_t count = first_.file ? first_.file->count() : 1;
  const std::int64_t others =
      other_ && other_->file && !other_->fixed ? other_->file->count() : count;
  if (others != count) refuse_other_length(deck_, others > count);
  return count;
}

bool SampleReader::has_found_any() const {
  return first_.choice.has_found_any() && (!other_ || other_->choice.has_found_any());
}

void SampleReader::refuse_empty_selections() const {
  const NamedAtoms* const atoms = first_.atoms ? &*first_.atoms : nullptr;
  first_.choice.refuse_if_never_found(atoms);
  if (other_) other_->choice.refuse_if_never_found(other_->atoms ? &*other_->atoms : atoms);
}

void SampleReader::prepare(Frame& frame, Set& set, SampledFrame& sampled) const {
  sampled.decoded += frame.points.size();
  set.choice.split_weights(frame);
  const std::int64_t kept = dimensions_.value_or(frame.points.dimensions);
  if (kept > frame.points.dimensions)
    deck_.refuse("points.dimensions",
                 fmt::format("is more than the points' {}", frame.points.dimensions));
  keep_dimensions(frame, static_cast<int>(kept));
  const std::string place =
      &set == &first_ || !set.file ? sampled.place : set.file->first_file().path.string();
  if (set.atoms) set.atoms->meet(frame, place);
  if (metric_.kind != MetricKind::angle || kept == 3) return;
  if (kept != 2) {
    deck_.refuse("pairs.metric", fmt::format("needs right ascensions and declinations, or vectors "
                                             "in 3D, but {} has {} coordinates; choose the columns",
                                             place, kept));
  }
  if (may_be_radians(frame.points))
    sampled.doubts.insert(fmt::format(
        "the angles in {} are taken for degrees, but all lie where radians would", place));
  frame.points = directions_of(frame.points, place);
}

PointSet SampleReader::second_set(Set& set, const Frame& first, SampledFrame& sampled) {
  const Lattice& lattice = sampled.sample.lattice;
  if (!set.file)
    return set.choice.choose(first, lattice, first_.atoms ? &*first_.atoms : nullptr,
                             sampled.place);
  std::optional<Frame> frame = set.fixed ? set.fixed : set.file->next();
  if (!frame) refuse_other_length(deck_, false);
  prepare(*frame, set, sampled);
  if (frame->points.dimensions != first.points.dimensions) {
    deck_.refuse(other_ ? "other.file" : "randoms.file",
                 fmt::format("has points in {}D, but the first set's are in {}D",
                             frame->points.dimensions, first.points.dimensions));
  }
  return set.choice.choose(*std::move(frame), lattice, set.atoms ? &*set.atoms : nullptr,
                           set.file->first_file().path.string());
}

void SampleReader::join(PointSet second, SampledFrame& sampled) const {
  Sample& sample = sampled.sample;
  const std::int64_t first_set = sample.points.size();
  const auto append = [](auto& list, const auto& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  append(sample.points.coordinates, second.points.coordinates);
  if (!sample.weights.empty() || !second.weights.empty()) {
    sample.weights.resize(first_set, 1);
    append(sample.weights, second.weights);
    sample.weights.resize(sample.points.size(), 1);
  }
  if (chooses_atoms_) append(sampled.atoms, atoms_of(second));
  if (other_) {
    sample.first_set = first_set;
    return;
  }
  sampled.randoms = sample.points.size() - first_set;
  sample.species.assign(first_set, 0);
  sample.species.resize(sample.points.size(), 1);
}

// An atom that both selections of one file have chosen is not its own partner.
void SampleReader::exclude_pairs(const std::vector<int>& atoms, Sample& sample) {
  const std::string key = "pairs.exclude";
  NamedAtoms& named = first_.atoms.value();
  std::vector<int> groups = atoms;
  if (exclude_ && *exclude_ != "bonded") {
    const std::vector<int>& of_atoms = named.groups(*exclude_, key).of_atoms();
    for (int& group : groups) group = of_atoms[group];
  } else if (other_ && other_->choice.centres() != first_.choice.centres()) {
    return;
  }
  const PairSet pairs = sample.pairs();
  sample.exclusions = exclusions_of(
      std::move(groups), exclude_ == "bonded" ? bonded_pairs(named.bonds(key), atoms, pairs)
                                              : std::vector<std::array<int, 2>>{});
  // The plain kernels are faster.
  if (count_excluded(sample.exclusions, pairs, {0, pairs.rows}) == 0) sample.exclusions = {};
}

void SampleReader::collect_doubts(std::set<std::string>& doubts) {
  for (Set* const set : {&first_, other_ ? &*other_ : &first_, randoms_ ? &*randoms_ : &first_}) {
    if (set->file) doubts.merge(set->file->take_doubts());
    if (set->atoms) doubts.merge(set->atoms->take_doubts());
  }
}

std::optional<SampledFrame> SampleReader::read(std::int64_t index) {
  if (index < next_) rewind();
  for (; next_ < index && first_.file && first_.file->skip(); ++next_) {
    if (FrameSource* const other = moving_other()) other->skip();
  }
  std::optional<Frame> frame = first_.file ? first_.file->next() : std::nullopt;
  if (random_count_ && index == 0) frame = Frame{random_points(*random_count_, seed_)};
  if (!frame) {
    if (FrameSource* const other = moving_other(); index > 0 && other != nullptr && other->skip())
      refuse_other_length(deck_, true);
    return std::nullopt;
  }
  ++next_;
  SampledFrame sampled{.sample = {},
                       .place = first_.file ? first_.file->place() : "the random points"};
  Sample& sample = sampled.sample;
  prepare(*frame, first_, sampled);
  sample.lattice =
      cell_.lattice_for(*frame, first_.file ? first_.file->number() : 0, sampled.place);
  if (frame->is_crystal && sample.lattice.rank > 0 && cell_.is_open() && first_.file) {
    sampled.doubts.insert(
        fmt::format("the cell of {} is a crystal's, and no simulation's box: its nearest images "
                    "fold the molecule onto itself, and its symmetry mates are missing; set "
                    "points.periodic = false for the molecule alone, or true to keep the cell",
                    first_.file->first_file().path.string()));
  }
  std::optional<Set>& second = other_ ? other_ : randoms_;
  std::optional<PointSet> more =
      second ? std::optional(second_set(*second, *frame, sampled)) : std::nullopt;
  PointSet set = first_.choice.choose(*std::move(frame), sample.lattice,
                                      first_.atoms ? &*first_.atoms : nullptr, sampled.place);
  if (chooses_atoms_ || exclude_) sampled.atoms = atoms_of(set);
  sample.points = std::move(set.points);
  sample.weights = std::move(set.weights);
  sampled.species = std::move(set.species);
  if (more) join(*std::move(more), sampled);
  if (exclude_ || (other_ && !other_->file)) exclude_pairs(sampled.atoms, sample);
  try {
    sample.map = map_axes(metric_, arguments_, sample.points);
  } catch (const InputError& error) {
    deck_.refuse("pairs.metric", fmt::format("cannot measure {}: {}", sampled.place, error.what()));
  }
  collect_doubts(sampled.doubts);
  return sampled;
}

}  // namespace kernos::pairs
