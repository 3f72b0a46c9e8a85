#include "kernos/formats/hdf5.hpp"

#include <fmt/ranges.h>
#include <hdf5.h>

#include <atomic>
#include <cmath>
#include <cstring>
#include <utility>

#include "kernos/core/host_memory.hpp"
#include "kernos/ranks/ranks.hpp"

#ifdef KERNOS_PARALLEL_HDF5
#include "kernos/ranks/ranks_mpi.hpp"
#endif

namespace kernos::io {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

// The innermost entry of the error stack, or the system's own words if it quotes them.
std::string last_error() {
  std::string reason = "HDF5 failed";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  const std::size_t code = reason.find("errno = ");
  return code == std::string::npos ? reason : std::strerror(std::stoi(reason.substr(code + 8)));
}

hid_t type_of(Element element) {
  switch (element) {
    case Element::uint8: return H5T_NATIVE_UINT8;
    case Element::int64: return H5T_NATIVE_INT64;
    case Element::float32: return H5T_NATIVE_FLOAT;
    default: return H5T_NATIVE_DOUBLE;
  }
}

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

hid_t make_space(const Shape& shape) {
  if (shape.empty()) return H5Screate(H5S_SCALAR);
  return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

hid_t make_text_type(const std::string& text) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, text.size() + 1);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

#ifdef KERNOS_PARALLEL_HDF5
constexpr bool is_parallel = true;
void use_mpi(hid_t access) { H5Pset_fapl_mpio(access, ranks::communicator(), MPI_INFO_NULL); }
void make_collective(hid_t transfer) { H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE); }
#else
constexpr bool is_parallel = false;
void use_mpi(hid_t /*access*/) {}
void make_collective(hid_t /*transfer*/) {}
#endif

herr_t add_name(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
  static_cast<std::vector<std::string>*>(list)->emplace_back(name);
  return 0;
}

Hdf5Object open_file(const Path& path, Hdf5File::Mode mode) {
  // HDF5's clean-up at exit crashes on a file that a full disk kept it from closing.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Hdf5Object access(H5Pcreate(H5P_FILE_ACCESS), path);
  if (mode != Hdf5File::Mode::read) {
    // The 1.8 format checksums its metadata, and still opens after a crash.
    H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18);
  }
#if H5_VERSION_GE(1, 10, 7) && (H5_VERS_MINOR != 12 || H5_VERS_RELEASE > 0)
  // The folder's lock keeps writers apart. HDF5's own would let a viewer stop a run.
  if (mode == Hdf5File::Mode::update) H5Pset_file_locking(access.id(), false, true);
#endif
  // Unbuffered, a failed write is reported by the call that made it.
  H5Pset_sieve_buf_size(access.id(), 0);
  if (mode == Hdf5File::Mode::update_together) use_mpi(access.id());
  if (mode == Hdf5File::Mode::create_in_memory) {
    H5Pset_fapl_core(access.id(), 1 << 20, false);
    // HDF5 takes two open files of one name for the same.
    static std::atomic<std::int64_t> count = 0;
    const std::string name = fmt::format("/dev/null/{}", count++);
    return {H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()), path};
  }
  if (mode == Hdf5File::Mode::create) {
    return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id()), path};
  }
  const unsigned flags = mode == Hdf5File::Mode::read ? H5F_ACC_RDONLY : H5F_ACC_RDWR;
  return {H5Fopen(path.c_str(), flags, access.id()), path};
}

}  // namespace

Hdf5Object::Hdf5Object(std::int64_t id, Path file) : id_(id), file_(std::move(file)) { check(id); }

Hdf5Object::Hdf5Object(Hdf5Object&& other) noexcept
    : id_(std::exchange(other.id_, -1)), file_(std::move(other.file_)) {}

Hdf5Object::~Hdf5Object() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Hdf5Object::close() { check(H5Idec_ref(std::exchange(id_, -1))); }

void Hdf5Object::check(std::int64_t status) const {
  if (status < 0) throw std::runtime_error(fmt::format("{}: {}", file_.string(), last_error()));
}

void Hdf5Object::write_attribute(const std::string& name, std::int64_t type, const Shape& shape,
                                 const void* values) const {
  const Hdf5Object space = own(make_space(shape));
  const Hdf5Object attribute =
      own(H5Acreate2(id_, name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, values));
}

void Hdf5Object::set_attribute(const std::string& name, std::int64_t value) const {
  write_attribute(name, H5T_NATIVE_INT64, {}, &value);
}

void Hdf5Object::set_attribute(const std::string& name, std::span<const double> values) const {
  const Shape shape = values.size() == 1 ? Shape{} : Shape{std::ssize(values)};
  write_attribute(name, H5T_NATIVE_DOUBLE, shape, values.data());
}

void Hdf5Object::set_attribute(const std::string& name, const std::string& text) const {
  write_attribute(name, own(make_text_type(text)).id(), {}, text.c_str());
}

std::int64_t Hdf5Object::integer_attribute(const std::string& name) const {
  const Hdf5Object attribute = own(H5Aopen(id_, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(own(H5Aget_space(attribute.id())).id()) != 1) {
    throw std::runtime_error(fmt::format("{}: '{}' is not one number", file_.string(), name));
  }
  std::int64_t value = 0;
  check(H5Aread(attribute.id(), H5T_NATIVE_INT64, &value));
  return value;
}

std::vector<double> Hdf5Object::numbers_attribute(const std::string& name) const {
  if (H5Aexists(id_, name.c_str()) <= 0) return {};
  const Hdf5Object attribute = own(H5Aopen(id_, name.c_str(), H5P_DEFAULT));
  std::vector<double> values(H5Sget_simple_extent_npoints(own(H5Aget_space(attribute.id())).id()));
  check(H5Aread(attribute.id(), H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

Shape Dataset::shape() const {
  const Hdf5Object space = own(H5Dget_space(id()));
  std::vector<hsize_t> extents(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr);
  check(rank);
  return {extents.begin(), extents.begin() + rank};
}

std::int64_t Dataset::element_bytes() const {
  return static_cast<std::int64_t>(H5Tget_size(memory_type().id()));
}

bool Dataset::holds_integers() const { return H5Tget_class(memory_type().id()) == H5T_INTEGER; }

bool Dataset::holds_text() const { return H5Tget_class(memory_type().id()) == H5T_STRING; }

bool Dataset::is_stored_in_full() const {
  double bytes = static_cast<double>(element_bytes());
  for (const std::int64_t extent : shape()) bytes *= static_cast<double>(extent);
  return static_cast<double>(H5Dget_storage_size(id())) == bytes;
}

Hdf5Object Dataset::memory_type() const {
  return own(H5Tget_native_type(own(H5Dget_type(id())).id(), H5T_DIR_DEFAULT));
}

Hdf5Object Dataset::selection(const Shape& start, const Shape& count) const {
  Hdf5Object space = own(H5Dget_space(id()));
  if (!count.empty()) {
    check(H5Sselect_hyperslab(space.id(), H5S_SELECT_SET, sizes(start).data(), nullptr,
                              sizes(count).data(), nullptr));
  }
  return space;
}

void Dataset::write(const Shape& start, const Shape& count, const void* values) const {
  check(H5Dwrite(id(), memory_type().id(), own(make_space(count)).id(),
                 selection(start, count).id(), H5P_DEFAULT, values));
}

void Dataset::write_together(const Shape& start, const Shape& count, const void* values) const {
  const Hdf5Object transfer = own(H5Pcreate(H5P_DATASET_XFER));
  make_collective(transfer.id());
  check(H5Dwrite(id(), memory_type().id(), own(make_space(count)).id(),
                 selection(start, count).id(), transfer.id(), values));
}

void Dataset::end_with_row(std::int64_t end) const {
  std::vector<hsize_t> limits(H5S_MAX_RANK);
  check(H5Sget_simple_extent_dims(own(H5Dget_space(id())).id(), nullptr, limits.data()));
  if (limits[0] != H5S_UNLIMITED) return;
  Shape extents = shape();
  extents[0] = end;
  check(H5Dset_extent(id(), sizes(extents).data()));
}

void Dataset::read(const Shape& start, const Shape& count, void* values) const {
  check(H5Dread(id(), memory_type().id(), own(make_space(count)).id(), selection(start, count).id(),
                H5P_DEFAULT, values));
}

void Dataset::read_numbers(const Shape& start, const Shape& count, double* values) const {
  check(H5Dread(id(), H5T_NATIVE_DOUBLE, own(make_space(count)).id(), selection(start, count).id(),
                H5P_DEFAULT, values));
}

void Dataset::read_numbers(const Box& box, std::span<const int> axes, double* values) const {
  Shape count = shape();
  Shape start(count.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    start[axes[axes.size() - 1 - axis]] = box.low[axis];
    count[axes[axes.size() - 1 - axis]] = box.extent(static_cast<int>(axis));
  }
  read_numbers(start, count, values);
}

void Dataset::require_filters() const {
  const Hdf5Object properties = own(H5Dget_create_plist(id()));
  for (int k = 0; k < H5Pget_nfilters(properties.id()); ++k) {
    std::array<char, 40> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties.id(), k, nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    const std::string_view label = filter == 32015 ? "zstd" : name.data();
    throw std::runtime_error(fmt::format(
        "{}: is compressed with the filter '{}' (number {}), which this HDF5 lacks; point "
        "HDF5_PLUGIN_PATH at its plugin, or save the file with gzip",
        file().string(), label, filter));
  }
}

std::array<double, 2> Dataset::layer_of_chunks() const {
  const Hdf5Object properties = own(H5Dget_create_plist(id()));
  if (H5Pget_layout(properties.id()) != H5D_CHUNKED) return {};
  const Shape extents = shape();
  std::vector<hsize_t> chunk(extents.size());
  check(H5Pget_chunk(properties.id(), static_cast<int>(chunk.size()), chunk.data()));
  double count = 1;
  auto bytes = static_cast<double>(element_bytes());
  bool is_slowest = true;
  for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
    const auto side = static_cast<double>(chunk[axis]);
    if (!is_slowest) count *= std::ceil(static_cast<double>(extents[axis]) / side);
    is_slowest = is_slowest && extents[axis] == 1;
    bytes *= side;
  }
  return {count, count * bytes};
}

Hdf5File::Hdf5File(const Path& path, Mode mode) : Hdf5Object(open_file(path, mode)) {}

// MPI-IO may take what stands before a colon for the name of a file system.
bool Hdf5File::can_update_together(const Path& path) {
  const char* const wanted = std::getenv("KERNOS_COLLECTIVE_IO");
  const bool is_off = wanted != nullptr && std::string_view(wanted) == "0";
  return is_parallel && ranks::count() > 1 && !ranks::any(is_off) &&
         path.string().find(':') == std::string::npos;
}

Dataset Hdf5File::create(const std::string& name, std::int64_t type, std::int64_t space,
                         std::int64_t properties) const {
  if (has_dataset(name)) check(H5Ldelete(id(), name.c_str(), H5P_DEFAULT));
  const Hdf5Object links = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links.id(), 1));
  return Dataset(
      own(H5Dcreate2(id(), name.c_str(), type, space, links.id(), properties, H5P_DEFAULT)));
}

Dataset Hdf5File::create(const std::string& name, Element element, const Shape& shape) const {
  return create(name, type_of(element), own(make_space(shape)).id(), H5P_DEFAULT);
}

Dataset Hdf5File::create_in_full(const std::string& name, Element element,
                                 const Shape& shape) const {
  const Hdf5Object properties = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(properties.id(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(properties.id(), H5D_FILL_TIME_NEVER));
  return create(name, type_of(element), own(make_space(shape)).id(), properties.id());
}

Dataset Hdf5File::create_growing(const std::string& name, Element element, const Shape& row) const {
  std::vector<hsize_t> extents = sizes(row);
  extents.insert(extents.begin(), 0);
  std::vector<hsize_t> limits = extents;
  std::vector<hsize_t> chunk = extents;
  limits[0] = H5S_UNLIMITED;
  chunk[0] = std::max<std::int64_t>((1 << 15) / size_of(row), 1);
  const auto rank = static_cast<int>(extents.size());
  const Hdf5Object properties = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(properties.id(), rank, chunk.data()));
  return create(name, type_of(element),
                own(H5Screate_simple(rank, extents.data(), limits.data())).id(), properties.id());
}

Dataset Hdf5File::create_text(const std::string& name, const std::string& text) const {
  Dataset dataset =
      create(name, own(make_text_type(text)).id(), own(make_space({})).id(), H5P_DEFAULT);
  dataset.write({}, {}, text.c_str());
  return dataset;
}

bool Hdf5File::has_dataset(const std::string& name) const {
  const hid_t dataset = H5Dopen2(id(), name.c_str(), H5P_DEFAULT);
  return dataset >= 0 && H5Dclose(dataset) >= 0;
}

Dataset Hdf5File::open(const std::string& name) const {
  return Dataset(own(H5Dopen2(id(), name.c_str(), H5P_DEFAULT)));
}

Dataset Hdf5File::open_chosen(const DatasetChoice& choice) const {
  const std::vector<std::string> held = names();
  std::string name = choice.named;
  if (name.empty()) name = held.size() == 1 && !has_dataset(choice.usual) ? held[0] : choice.usual;
  if (!has_dataset(name)) {
    if (last_error().starts_with("bad version number")) {
      throw std::runtime_error(fmt::format(
          "{}: '{}' is in a newer format than HDF5 {}.{} reads; save it without libver='latest', "
          "or build Kernos with a newer HDF5",
          file().string(), name, H5_VERS_MAJOR, H5_VERS_MINOR));
    }
    throw std::runtime_error(
        fmt::format("{}: holds {}; set the dataset to the path of the one to read", file().string(),
                    fmt::join(held, ", ")));
  }
  open(name).require_filters();
  // Slab after slab comes from the same chunks, which the cache must hold to unpack them only once.
  const auto [chunks, bytes] = open(name).layer_of_chunks();
  const double room = static_cast<double>(host_memory_available()) / 4 / ranks::count_on_node();
  const Hdf5Object access = own(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access.id(), static_cast<std::size_t>(std::min(16 * chunks, 1e7)) + 521,
                           static_cast<std::size_t>(std::min(2 * bytes, room)) + (1 << 20), 0));
  return Dataset(own(H5Dopen2(id(), name.c_str(), access.id())));
}

std::string Hdf5File::read_text(const std::string& name) const {
  const Dataset dataset = open(name);
  if (!dataset.shape().empty()) throw std::runtime_error("'" + name + "' is not text");
  std::string text(dataset.element_bytes(), '\0');
  dataset.read({}, {}, text.data());
  text.pop_back();
  return text;
}

std::vector<std::string> Hdf5File::names() const {
  std::vector<std::string> found;
  check(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name, &found));
  return found;
}

std::vector<std::string> Hdf5File::numeric_datasets() const {
  std::vector<std::string> found;
  check(H5Lvisit(id(), H5_INDEX_NAME, H5_ITER_INC, add_name, &found));
  std::erase_if(found, [&](const std::string& name) {
    return !has_dataset(name) || open(name).holds_text();
  });
  return found;
}

void Hdf5File::flush() const { check(H5Fflush(id(), H5F_SCOPE_LOCAL)); }

}  // namespace kernos::io
