// The small part of SYMMLQ (Paige and Saunders 1975): the LQ factors of the Lanczos matrix, which
// say how to combine the large vectors, and how far their result is from the solution.
#pragma once

#include <array>
#include <vector>

namespace kernos::linear {

class LanczosFactor {
 public:
  // Norms here are the preconditioner's. This one is of the first residual.
  explicit LanczosFactor(double norm) : first_norm_(norm), kept_norm_(norm), sides_{norm, 0} {}

  // Takes a row of the matrix: its diagonal, and the norm of the next Lanczos vector.
  void add_row(double diagonal, double norm);

  // The solution so far plus this multiple of the direction is that of conjugate gradients. The
  // next two are about that point, which is far off in every step where the matrix is near
  // singular.
  double last_length() const { return sides_[0] / pivot_; }
  double residual() const;
  double gain() const;  // the first residual's product with the whole correction

  // Estimates the preconditioned operator's eigenvalue nearest to 0, by its size and from above.
  double least_eigenvalue() const;

  // With the next Lanczos vector v: the solution gains length (cosine direction + sine v), and the
  // direction becomes sine direction - cosine v.
  struct Turn {
    double cosine = -1, sine = 0, length = 0;
  };
  Turn turn();

 private:
  struct Row {
    double diagonal, before, farther;
  };

  double first_norm_;
  double kept_norm_;  // the least residual of the step before
  std::vector<Row> rows_;
  Turn turn_;
  double pivot_ = 0, below_ = 0, farther_ = 0, norm_ = 0;
  std::array<double, 2> sides_;
  // The first Lanczos vector's share in the solution and in the direction.
  double in_solution_ = 0, in_direction_ = 1;
};

}  // namespace kernos::linear
