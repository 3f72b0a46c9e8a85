#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "kernos/core/errors.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/deck/expression.hpp"

namespace kernos::test {

inline constexpr std::array both_precisions{Precision::float32, Precision::float64};

inline Formula formula(const std::string& text) { return deck::compile_expression(text); }

// Calls read(buffer) on poisoned memory.
template <class Read>
std::vector<double> read_values(bool single, std::int64_t count, const Read& read) {
  const auto as = [&](auto poison) {
    std::vector values(count, poison);
    read(values.data());
    return std::vector<double>(values.begin(), values.end());
  };
  return single ? as(std::nanf("")) : as(std::nan(""));
}

inline std::vector<double> read_field(const FieldAccess& field, const Box& box) {
  return read_values(field.element == Element::float32, box.size() * field.components,
                     [&](void* target) { field.read(box, target); });
}

inline void copy_field(const FieldAccess& from, const FieldAccess& to, const Box& domain) {
  const Box box = from.part.size() > 0 ? from.part : domain;
  std::vector<std::byte> buffer(box.size() * from.components * bytes_of(from.element));
  from.read(box, buffer.data());
  to.write(box, buffer.data());
}

// NaN is close to nothing.
inline testing::AssertionResult all_close(const std::vector<double>& got,
                                          const std::vector<double>& wanted, double tolerance) {
  if (got.size() != wanted.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t k = 0; k < got.size(); ++k) {
    if (!(std::abs(got[k] - wanted[k]) <= tolerance)) {
      return testing::AssertionFailure() << "entry " << k << " is " << got[k] << ", off "
                                         << wanted[k] << " by " << got[k] - wanted[k];
    }
  }
  return testing::AssertionSuccess();
}

template <class Action>
std::string input_error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "kernos-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace kernos::test
