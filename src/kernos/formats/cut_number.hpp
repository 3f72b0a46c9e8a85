// A file that is still being written may end inside a number, which then reads as another. Files
// that people type lack their last line end too, so that alone tells nothing.
#pragma once

#include <algorithm>
#include <string>

namespace kernos::io {

// Follows the last number of each line.
class LastNumber {
 public:
  void add(std::string_view number) {
    if (count_++ > 0) fewest_before_ = std::min(fewest_before_, decimals_);
    decimals_ = number.size() - std::min(number.find_first_of(".,"), number.size());
  }

  // Whether it has fewer decimals than any before it, as it would not if a program wrote it whole.
  bool is_short() const { return count_ > 1 && decimals_ < fewest_before_ && fewest_before_ > 2; }

 private:
  std::size_t count_ = 0;
  std::size_t decimals_ = 0;  // with their mark
  std::size_t fewest_before_ = std::string::npos;
};

inline std::string cut_number_doubt(const std::string& place, std::string_view number) {
  return place + ": the file ends in '" + std::string(number) +
         "' with no line end, so that number may be cut short; if it is whole, add the line end, "
         "and if not, leave out its row or frame";
}

}  // namespace kernos::io
