// The little of HDF5 that Kernos uses. A failure throws one line that names the file.
#pragma once

#include <span>
#include <vector>

#include "kernos/core/field_access.hpp"
#include "kernos/core/host_array.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

using kernos::Shape;

// Owns one HDF5 identifier.
class Hdf5Object {
 public:
  Hdf5Object(std::int64_t id, Path file);
  Hdf5Object(Hdf5Object&& other) noexcept;
  Hdf5Object& operator=(Hdf5Object&&) = delete;
  ~Hdf5Object();

  std::int64_t id() const { return id_; }

  void set_attribute(const std::string& name, std::int64_t value) const;
  void set_attribute(const std::string& name, std::span<const double> values) const;
  void set_attribute(const std::string& name, const std::string& text) const;
  std::int64_t integer_attribute(const std::string& name) const;
  std::vector<double> numbers_attribute(const std::string& name) const;  // empty if absent

  // Closes now, and reports the failure that a destructor would have to swallow.
  void close();

 protected:
  Hdf5Object own(std::int64_t id) const { return {id, file_}; }
  void check(std::int64_t status) const;
  const Path& file() const { return file_; }

 private:
  void write_attribute(const std::string& name, std::int64_t type, const Shape& shape,
                       const void* values) const;

  std::int64_t id_;
  Path file_;
};

class Dataset : public Hdf5Object {
 public:
  explicit Dataset(Hdf5Object object) : Hdf5Object(std::move(object)) {}

  Shape shape() const;
  std::int64_t element_bytes() const;
  bool holds_integers() const;
  bool holds_text() const;
  bool is_stored_in_full() const;

  // In memory the values have the dataset's own type.
  void write(const Shape& start, const Shape& count, const void* values) const;
  void read(const Shape& start, const Shape& count, void* values) const;

  // Collective. A rank with nothing to write gives a count of 0.
  void write_together(const Shape& start, const Shape& count, const void* values) const;
  // Gives a dataset that many rows, if it can grow.
  void end_with_row(std::int64_t end) const;

  // Converts from any type of number.
  void read_numbers(const Shape& start, const Shape& count, double* values) const;
  // The same for a box. `axes` are those of the dataset that stand for z, y and x, or the last
  // ones.
  void read_numbers(const Box& box, std::span<const int> axes, double* values) const;

  // Throws unless this HDF5 can unpack it.
  void require_filters() const;
  // The count and the bytes of the chunks that one index along the slowest axis meets.
  std::array<double, 2> layer_of_chunks() const;

 private:
  Hdf5Object selection(const Shape& start, const Shape& count) const;
  Hdf5Object memory_type() const;
};

// The dataset that a user means: the one named, else the usual one, else the file's only one.
struct DatasetChoice {
  std::string named;
  std::string usual{};
};

class Hdf5File : public Hdf5Object {
 public:
  // A file in memory has its path only as a name, and ends with its last identifier.
  enum class Mode { create, create_in_memory, read, update, update_together };
  Hdf5File(const Path& path, Mode mode);

  // Whether all ranks can open the file at once, through MPI-IO.
  static bool can_update_together(const Path& path);

  // These make the groups on the way, and replace a dataset that is there.
  Dataset create(const std::string& name, Element element, const Shape& shape) const;
  // With its place in the file fixed at once, so that writing it changes nothing else.
  Dataset create_in_full(const std::string& name, Element element, const Shape& shape) const;
  Dataset create_growing(const std::string& name, Element element, const Shape& row) const;
  Dataset create_text(const std::string& name, const std::string& text) const;
  bool has_dataset(const std::string& name) const;
  Dataset open(const std::string& name) const;
  Dataset open_chosen(const DatasetChoice& choice) const;
  std::string read_text(const std::string& name) const;
  std::vector<std::string> names() const;
  std::vector<std::string> numeric_datasets() const;  // in all groups
  void flush() const;

  template <class Value>
  void write(const std::string& name, const Shape& shape, const std::vector<Value>& values) const {
    create(name, element_of<Value>(), shape).write(Shape(shape.size()), shape, values.data());
  }

 private:
  Dataset create(const std::string& name, std::int64_t type, std::int64_t space,
                 std::int64_t properties) const;
};

}  // namespace kernos::io
