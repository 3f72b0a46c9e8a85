#include "kernos/cases/pairs/datasets.hpp"

#include "kernos/device/runtime.hpp"

namespace kernos::pairs {
namespace {

class Datasets final : public cases::Fields {
 public:
  explicit Datasets(const io::Hdf5File* file) : file_(file) {}

  std::vector<std::string> names() const override {
    return file_ != nullptr ? file_->numeric_datasets() : std::vector<std::string>{};
  }

  Shape shape(const std::string& name) const override { return open(name).shape(); }

  Element element(const std::string& name) const override {
    const io::Dataset dataset = open(name);
    if (dataset.holds_integers()) return Element::int64;
    return dataset.element_bytes() == 4 ? Element::float32 : Element::float64;
  }

  // In bands of rows, through the host.
  void read(const std::string& name, Element element, void* target) const override {
    const io::Dataset dataset = open(name);
    if (element == Element::float32 && dataset.holds_integers())
      throw InputError("'" + name +
                       "' holds counts that single precision would round; read doubles");
    const Shape whole = dataset.shape();
    if (size_of(whole) == 0) return;
    const std::int64_t row_size = size_of(whole) / whole[0];
    const std::int64_t band = std::max<std::int64_t>((1 << 22) / row_size, 1);
    Shape count = whole;
    for (Shape start(whole.size()); start[0] < whole[0]; start[0] += band) {
      count[0] = std::min(band, whole[0] - start[0]);
      std::vector<double> values(size_of(count));
      dataset.read_numbers(start, count, values.data());
      const auto hand_over = [&](const auto& typed) {
        copy_beside_kernels(
            typed.data(), std::ssize(typed) * bytes_of(element),
            static_cast<std::byte*>(target) + start[0] * row_size * bytes_of(element));
      };
      element == Element::float32 ? hand_over(std::vector<float>(values.begin(), values.end()))
                                  : hand_over(values);
    }
  }

  void write(const std::string& name, Element /*element*/, const void* /*source*/) override {
    refuse_writing(name);
  }

 private:
  io::Dataset open(const std::string& name) const {
    if (file_ == nullptr || !file_->has_dataset(name) || file_->open(name).holds_text())
      refuse_unknown(name);
    return file_->open(name);
  }

  const io::Hdf5File* file_;
};

}  // namespace

std::unique_ptr<cases::Fields> datasets_of(const io::Hdf5File* file) {
  return std::make_unique<Datasets>(file);
}

}  // namespace kernos::pairs
