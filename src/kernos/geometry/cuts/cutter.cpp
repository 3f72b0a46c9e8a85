#include "kernos/geometry/cuts/cutter.hpp"

#include <numeric>

namespace kernos::geometry {
namespace {

// For a key that tells equal values by their bits.
template <class Value>
void append_bits(std::string& key, const Value& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

}  // namespace

Cutter::Cutter(const Grid& grid, std::span<const Shape> shapes, const Labels* labels)
    : grid_(grid), shapes_(shapes), labels_(labels), outline_(grid, shapes) {
  const Arrangement& whole =
      arrangements_.try_emplace("", std::vector<Plane>{}, grid.spacing).first->second;
  for (int label = 0; label <= (labels != nullptr ? labels->body_count() : 0); ++label)
    kinds_.emplace_back(whole, std::array{label}, label, grid.spacing);
}

int Cutter::label(const Index3& cell) const {
  if (labels_ == nullptr) return 0;
  return (*labels_)(labels_->box().contains(cell) ? cell : grid_.wrapped(cell));
}

void Cutter::cut(const Box& box, const std::function<void(const Index3&, int)>& visit) {
  near_.resize(shapes_.size());
  std::iota(near_.begin(), near_.end(), 0);
  const Index3 inside = grid_.wrapped(box.low);
  if (box.size() > 0) descend(box, shifted(inside, negated(box.low)), 0, visit);
}

void Cutter::descend(const Box& box, const Index3& shift, std::size_t first_near,
                     const std::function<void(const Index3&, int)>& visit) {
  const std::size_t end = near_.size();
  for (std::size_t k = first_near; k < end; ++k) {
    if (may_cut(shapes_[near_[k]], grid_, shifted(box, shift))) near_.push_back(near_[k]);
  }
  if (near_.size() == end) return;
  if (box.size() == 1) {
    visit(box.low, kind_of(shifted(box.low, shift), label(box.low), std::span(near_).subspan(end)));
  } else {
    const int axis = main_axis_of(as_vector(box.extents()));
    std::array halves{box, box};
    halves[0].high[axis] = halves[1].low[axis] = box.low[axis] + box.extent(axis) / 2;
    for (const Box& half : halves) descend(half, shift, end, visit);
  }
  near_.resize(end);
}

int Cutter::kind_of(const Index3& cell, int label, std::span<const int> near) {
  outline_.trace(cell, label, near);
  const std::vector<Plane>& planes = outline_.planes();
  overfull_ += planes.size() > most_planes ? 1 : 0;
  if (planes.empty() || planes.size() > most_planes) return label;
  key_.clear();
  for (const Plane& plane : planes) {
    append_bits(key_, std::array{plane.normal[0], plane.normal[1], plane.normal[2], plane.offset,
                                 plane.slack, static_cast<double>(plane.shape)});
  }
  const Arrangement& arrangement =
      arrangements_.try_emplace(key_, planes, grid_.spacing).first->second;

  key_.clear();
  append_bits(key_, reinterpret_cast<std::uintptr_t>(&arrangement));
  key_ += static_cast<char>(label);
  part_labels_.clear();
  for (const Arrangement::Part& part : arrangement.parts) {
    part_labels_.push_back(part.volume > 0 ? outline_.label_at(part.centroid, part.sides) : 0);
    key_ += static_cast<char>(part_labels_.back());
  }
  const auto [entry, is_new] = numbers_.try_emplace(key_, kinds_.size());
  if (is_new) kinds_.emplace_back(arrangement, part_labels_, label, grid_.spacing);
  overfull_ += kinds_[entry->second].is_overfull() ? 1 : 0;
  return entry->second;
}

}  // namespace kernos::geometry
