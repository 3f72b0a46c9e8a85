// The nodes of the listed cells in a checkpoint: one list in the order of the cells, which does not
// depend on how the ranks share them.
#pragma once

#include "kernos/diffusion/model/model.hpp"

namespace kernos::diffusion {

// All ranks make each call, which takes a copy of the values.
template <class Real>
class ListedState {
 public:
  explicit ListedState(const Model<Real>& model) : model_(model) {}

  FieldAccess by_row(const std::string& name, const Array<Real>& array);
  // The list has `added` more than the field. Its ghosts are left as they were.
  FieldAccess of_field(const std::string& name, const Array<Real>& field, double added);

 private:
  void find_order();

  const Model<Real>& model_;
  std::vector<std::int64_t> places_;  // in the list, of all ranks' rows, one rank after another
  std::int64_t first_own_ = 0;
};

extern template class ListedState<float>;
extern template class ListedState<double>;

}  // namespace kernos::diffusion
