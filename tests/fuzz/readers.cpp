// A libFuzzer target for the readers. KERNOS_FUZZ_ENDING names the format, as in ".xyz".
#include <unistd.h>

#include "kernos/core/errors.hpp"
#include "read_any.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const char* const ending = std::getenv("KERNOS_FUZZ_ENDING");
  const kernos::io::Path path = std::to_string(getpid()) + (ending != nullptr ? ending : ".csv");
  std::ofstream(path, std::ios::binary) << std::string_view(bytes, size);
  try {
    kernos::test::read_any(path);
  } catch (const kernos::InputError&) {
    // The one right answer to a broken file.
  }
  return 0;
}
