// Arrays from NumPy, HDF5 or memory, of the shape (points), (points, dimensions) or (frames,
// points, dimensions).
#include <fmt/ranges.h>

#include <cmath>

#include "kernos/core/errors.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/formats/npy.hpp"
#include "kernos/formats/points/formats.hpp"

namespace kernos::io {
namespace {

class ArrayReader : public FrameReader {
 public:
  std::optional<Frame> next() final {
    if (frame_ == frames_) return std::nullopt;
    Frame frame{{static_cast<int>(dimensions_), std::vector<double>(points_ * dimensions_)}};
    std::vector<double>& values = frame.points.coordinates;
    if (!values.empty()) read(values);
    const auto bad =
        std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    if (bad != values.end()) {
      throw InputError(fmt::format("{}: point {} of frame {} holds {}; mend or remove it",
                                   path_.string(), (bad - values.begin()) / dimensions_, frame_,
                                   *bad));
    }
    ++frame_;
    return frame;
  }

  bool skip() final { return frame_ < frames_ && ++frame_ > 0; }

 protected:
  explicit ArrayReader(Path path) : path_(std::move(path)) {}

  void take_shape(const Shape& shape) {
    constexpr std::int64_t most = 1 << 30;
    if (!shape.empty() && shape.size() <= 3) {
      frames_ = shape.size() == 3 ? shape[0] : 1;
      points_ = shape[shape.size() == 3 ? 1 : 0];
      dimensions_ = shape.size() == 1 ? 1 : shape.back();
    }
    if (dimensions_ < 1 || dimensions_ > most || frames_ > (points_ > 0 ? most : 1)) {
      throw InputError(fmt::format(
          "{}: has the shape ({}); it needs (points, dimensions) or (frames, points, dimensions)",
          path_.string(), fmt::join(shape, ", ")));
    }
    const double bytes = 16 * static_cast<double>(points_) * static_cast<double>(dimensions_);
    if (bytes > static_cast<double>(host_memory_available())) {
      throw InputError(fmt::format("{}: a frame of {} x {} numbers does not fit in memory",
                                   path_.string(), points_, dimensions_));
    }
  }

  virtual void read(std::vector<double>& values) = 0;

  Path path_;
  std::int64_t frames_ = 0, points_ = 0, dimensions_ = 0;
  std::int64_t frame_ = 0;
};

class NpyReader final : public ArrayReader {
 public:
  explicit NpyReader(const Path& path)
      : ArrayReader(path), header_(read_npy_header(path)), file_(open_input(path)) {
    take_shape(header_.shape);
  }

 private:
  void read(std::vector<double>& values) override {
    // In Fortran order the frames are interleaved, so all are read at once.
    const bool is_turned = header_.is_fortran_order;
    const int size = header_.type.bytes;
    if (!is_turned || bytes_.empty()) {
      file_.seekg(header_.offset + (is_turned ? 0 : frame_) * std::ssize(values) * size);
      bytes_ = read_bytes(file_, (is_turned ? frames_ : 1) * std::ssize(values) * size);
    }
    for (std::int64_t point = 0; point < points_; ++point) {
      for (std::int64_t axis = 0; axis < dimensions_; ++axis) {
        const std::int64_t k = point * dimensions_ + axis;
        const std::int64_t place = is_turned ? (axis * points_ + point) * frames_ + frame_ : k;
        values[k] = header_.type.decode(&bytes_[place * size]);
      }
    }
  }

  NpyHeader header_;
  std::ifstream file_;
  std::vector<unsigned char> bytes_;
};

class Hdf5Reader final : public ArrayReader {
 public:
  Hdf5Reader(const Path& path, const std::string& dataset) try
      : ArrayReader(path),
        file_(path, Hdf5File::Mode::read),
        dataset_(file_.open_chosen({dataset, "points"})) {
    take_shape(dataset_.shape());
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }

 private:
  void read(std::vector<double>& values) override try {
    Shape count = dataset_.shape();
    Shape start(count.size());
    if (count.size() == 3) {
      start[0] = frame_;
      count[0] = 1;
    }
    dataset_.read_numbers(start, count, values.data());
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }

  Hdf5File file_;
  Dataset dataset_;
};

class MemoryReader final : public ArrayReader {
 public:
  MemoryReader(const Path& name, HostArray array) : ArrayReader(name), array_(std::move(array)) {
    take_shape(array_.shape());
  }

 private:
  void read(std::vector<double>& values) override {
    array_.read(frame_ * std::ssize(values), std::ssize(values), values.data());
  }

  HostArray array_;
};

}  // namespace

std::unique_ptr<FrameReader> open_array(const Path& name, const HostArray& array) {
  return std::make_unique<MemoryReader>(name, array);
}

std::unique_ptr<FrameReader> open_npy(const Path& path) {
  return std::make_unique<NpyReader>(path);
}

std::unique_ptr<FrameReader> open_hdf5(const Path& path, const std::string& dataset) {
  return std::make_unique<Hdf5Reader>(path, dataset);
}

}  // namespace kernos::io
