// Apart from the rest, since whatever calls it links all three solvers.
#include "kernos/api/case.hpp"
#include "kernos/core/errors.hpp"

namespace kernos {

cases::Kind kind_named(const std::string& solver) {
  if (solver == "lbm" || solver == "flow") return cases::lbm_kind();
  if (solver == "diffusion") return cases::diffusion_kind();
  if (solver == "pairs") return cases::pairs_kind();
  throw InputError("'" + solver + "' is no kind of solver; use 'lbm', 'diffusion' or 'pairs'");
}

}  // namespace kernos
