#pragma once

#include <string>
#include <vector>

#include "kernos/run/options.hpp"

namespace kernos::run {

// Plain lines go to standard output and warnings to standard error. On a terminal, a progress
// line stays below them. Only the first rank speaks.
class Console {
 public:
  explicit Console(Printing printing);
  ~Console() { clear_progress(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void print(std::string_view line);
  // Says nothing twice.
  void warn(std::string_view problem);
  void show_progress(std::string_view line);

  // All of them, printed or not.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void clear_progress();

  Printing printing_;
  std::vector<std::string> warnings_;
  bool on_terminal_;
  bool progress_shown_ = false;
};

}  // namespace kernos::run
