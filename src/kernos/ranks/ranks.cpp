// What holds with and without MPI.
#include "kernos/ranks/ranks.hpp"

#include "kernos/core/errors.hpp"

namespace kernos::ranks {

void together(const Work& work) {
  if (count() == 1) return work();
  std::string failure;  // a letter for its kind, then its message
  try {
    work();
  } catch (const InputError& error) {
    failure.append("i").append(error.what());
  } catch (const std::exception& error) {
    failure.append("r").append(error.what());
  }
  const double first_failed = minimum_of(failure.empty() ? count() : index());
  if (first_failed == count()) return;
  failure = gathered(first_failed == index() ? failure : "");
  if (failure[0] == 'i') throw InputError(failure.substr(1));
  throw std::runtime_error(failure.substr(1));
}

}  // namespace kernos::ranks
