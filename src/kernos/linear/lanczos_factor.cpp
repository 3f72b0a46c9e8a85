#include "kernos/linear/lanczos_factor.hpp"

#include <cmath>
#include <numeric>

namespace kernos::linear {

void LanczosFactor::add_row(double diagonal, double norm) {
  const auto [cosine, sine, length] = turn_;
  const double before = cosine * below_ + sine * diagonal;
  pivot_ = sine * below_ - cosine * diagonal;
  rows_.push_back({std::hypot(pivot_, norm), before, farther_});
  below_ = -cosine * norm;
  farther_ = sine * norm;
  norm_ = norm;
  if (rows_.size() > 1) sides_ = {sides_[1] - before * length, -farther_ * length};
}

double LanczosFactor::residual() const { return kept_norm_ * norm_ / std::abs(pivot_); }

double LanczosFactor::gain() const {
  return first_norm_ * (in_solution_ + last_length() * in_direction_);
}

// The factor's least singular value, by inverse iteration.
double LanczosFactor::least_eigenvalue() const {
  const std::size_t size = rows_.size();
  std::vector<double> mode(size);
  for (std::size_t k = 0; k < size; ++k) mode[k] = std::cos(static_cast<double>(k * k));
  double growth = 1;
  for (int pass = 0; pass < 20; ++pass) {
    for (std::size_t k = 0; k < size; ++k) {
      mode[k] /= growth;
      if (k > 0) mode[k] -= rows_[k].before * mode[k - 1];
      if (k > 1) mode[k] -= rows_[k].farther * mode[k - 2];
      mode[k] /= rows_[k].diagonal;
    }
    for (std::size_t k = size; k-- > 0;) {
      mode[k] /= rows_[k].diagonal;
      if (k > 0) mode[k - 1] -= rows_[k].before * mode[k];
      if (k > 1) mode[k - 2] -= rows_[k].farther * mode[k];
    }
    growth = std::sqrt(std::inner_product(mode.begin(), mode.end(), mode.begin(), 0.0));
  }
  return 1 / std::sqrt(growth);
}

LanczosFactor::Turn LanczosFactor::turn() {
  const double diagonal = rows_.back().diagonal;
  turn_ = {pivot_ / diagonal, norm_ / diagonal, sides_[0] / diagonal};
  kept_norm_ *= turn_.sine;
  in_solution_ += turn_.length * turn_.cosine * in_direction_;
  in_direction_ *= turn_.sine;
  return turn_;
}

}  // namespace kernos::linear
