// A libFuzzer target for the readers. KERNOS_FUZZ_ENDING names the format, as in ".xyz".
#include <unistd.h>

#include "kernos/core/errors.hpp"
#include "kernos/deck/expression.hpp"
#include "kernos/io/frames/reader.hpp"
#include "kernos/io/image.hpp"
#include "kernos/io/stl.hpp"
#include "kernos/io/table.hpp"
#include "kernos/pairs/lattice.hpp"

namespace kernos {
namespace {

// Into a small domain, so that a size that a header merely claims costs nothing.
void read_image(const io::Path& path) {
  const Box image{{}, io::size_of_image(path, {})};
  if (image.size() < 1'000'000)
    io::read_mask(path, {}, {.cells = {9, 8, 7}}, image, [](double value) { return value > 0; });
}

void read(const io::Path& path) {
  if (path.extension() == ".tif" || path.extension() == ".png") return read_image(path);
  if (path.extension() == ".formula")
    return void(deck::compile_expression(io::read_text(path))({}, 0));
  if (path.extension() == ".stl") return void(io::read_stl(path));
  if (path.extension() == ".csv") return void(io::read_table(path, {}));
  for (const auto reader = io::open_frames(path);
       const std::optional<Frame> frame = reader->next();) {
    if (frame->cell) pairs::lattice_of(*frame->cell);
  }
  if (path.extension() == ".npy") read_image(path);
}

}  // namespace
}  // namespace kernos

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  const char* const ending = std::getenv("KERNOS_FUZZ_ENDING");
  const kernos::io::Path path = std::to_string(getpid()) + (ending != nullptr ? ending : ".csv");
  std::ofstream(path, std::ios::binary) << std::string_view(bytes, size);
  try {
    kernos::read(path);
  } catch (const kernos::InputError&) {
    // The one right answer to a broken file.
  }
  return 0;
}
