// NRRD, with its data in the same file or beside it, through Teem.
#include <fmt/format.h>
#include <teem/nrrd.h>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/patches.hpp"
#include "kernos/formats/images/voxel_size.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

// Teem would read just the start of raw data that the header does not describe. A line break may
// follow.
void check_length(const Path& path, const Nrrd& nrrd, const NrrdIoState& state) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> data(state.dataFile, std::fclose);
  if (!data || state.encoding != nrrdEncodingRaw) return;
  const std::int64_t start = std::ftell(data.get());
  std::fseek(data.get(), 0, SEEK_END);
  const auto held = static_cast<std::size_t>(std::ftell(data.get()) - start);
  const std::size_t needed = nrrdElementNumber(&nrrd) * nrrdElementSize(&nrrd);
  if (held <= needed + 2) return;
  throw InputError(
      fmt::format("{}: has {} bytes of data, but its sizes and type take {}; check those",
                  path.string(), held, needed));
}

std::shared_ptr<Nrrd> load_nrrd(const Path& path, bool with_data) {
  std::shared_ptr<Nrrd> nrrd(nrrdNew(), nrrdNuke);
  const std::unique_ptr<NrrdIoState, decltype(&nrrdIoStateNix)> state(nrrdIoStateNew(),
                                                                      nrrdIoStateNix);
  state->skipData = state->keepNrrdDataFileOpen = with_data ? 0 : 1;
  nrrdStateVerboseIO = 0;
  if (nrrdLoad(nrrd.get(), path.c_str(), state.get()) == 0) {
    if (!with_data) check_length(path, *nrrd, *state);
    return nrrd;
  }
  // It has a line for each function on the way, with the cause in the last.
  const std::unique_ptr<char, decltype(&std::free)> lines(biffGetDone(NRRD), std::free);
  const std::string_view text = trim(lines.get());
  const std::string_view last = text.substr(text.rfind("[nrrd]"));
  throw InputError(fmt::format(
      "{}: {}{}", path.string(), trim(last.substr(last.find(':') + 1)),
      with_data ? ""
                : "; each line of a header must end with a line break, and no blank before it"));
}

VoxelSize voxel_of(const Nrrd& nrrd, const std::vector<int>& axes) {
  Vector3 sizes{};
  std::array<std::string, 3> units;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const unsigned axis = nrrd.dim - 1 - axes[axes.size() - 1 - k];
    std::array<double, NRRD_SPACE_DIM_MAX> direction{};
    nrrdSpacingCalculate(&nrrd, axis, &sizes[k], direction.data());
    sizes[k] = std::abs(sizes[k]);
    const char* const unit = nrrd.spaceDim > 0 ? nrrd.spaceUnits[0] : nrrd.axis[axis].units;
    units[k] = unit != nullptr ? unit : "";
  }
  return in_one_unit(sizes, units);
}

}  // namespace

ImageHeader read_nrrd_patches(const Path& path, const PatchVisitor& visit) {
  const std::shared_ptr<Nrrd> header = load_nrrd(path, false);
  Shape shape;
  for (unsigned axis = header->dim; axis-- > 0;) {
    const NrrdAxisInfo& along = header->axis[axis];
    shape.push_back(static_cast<std::int64_t>(along.size));
    const bool is_space = along.kind == nrrdKindUnknown ||
                          (nrrdKindIsDomain(along.kind) != 0 && along.kind != nrrdKindTime);
    if (along.size > 1 && !is_space) {
      throw InputError(
          fmt::format("{}: has an axis of the kind '{}'; save one value for each voxel",
                      path.string(), airEnumStr(nrrdKind, along.kind)));
    }
  }
  if (header->type == nrrdTypeBlock) throw InputError(path.string() + ": holds no numbers");
  const char whole = nrrdTypeIsUnsigned[header->type] != 0 ? 'u' : 'i';
  const SampleType type{nrrdTypeIsIntegral[header->type] != 0 ? whole : 'f',
                        static_cast<int>(nrrdElementSize(header.get())),
                        std::endian::native == std::endian::big};
  const Index3 size = voxels_of(shape, path);
  if (visit.wants) {
    require_room(bytes_of(size, type), size, path);
    const std::shared_ptr<Nrrd> nrrd = load_nrrd(path, true);
    read_array_patches(path, {{nrrd, nrrd->data}, type, shape}, visit);
  }
  const VoxelSize voxel = voxel_of(*header, image_axes(shape));
  return {size, voxel.sizes, voxel.unit};
}

}  // namespace kernos::io
