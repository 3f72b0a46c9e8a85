// Translates what kernos_create and kernos_set say into a deck.
#pragma once

#include <span>

#include "kernos/core/grid.hpp"
#include "kernos/deck/tree.hpp"

namespace kernos {

// All of it throws an InputError that names what is wrong. What the values mean is for the deck to
// check.
class ShortKeys {
 public:
  using Numbers = std::span<const double>;

  ShortKeys(const std::string& kind, std::span<const std::int64_t> cells);
  void set(const std::string& key, Numbers values);
  Tree deck() const;

 private:
  // Each returns whether it knows the key.
  bool set_shared(const std::string& key, Numbers values);
  bool set_diffusion(const std::string& key, Numbers values);
  bool set_flow(const std::string& key, Numbers values);
  bool set_face(const std::string& key, Numbers values);

  Tree vector(const std::string& key, Numbers values) const;
  Tree per_axis(const std::string& key, Numbers values) const;

  bool is_flow_;
  Grid grid_;
  double dt_ = 1;
  std::array<Tree, face_count> faces_;
  Tree deck_;  // but for those
};

}  // namespace kernos
