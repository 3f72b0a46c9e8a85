#pragma once

#include <string_view>

namespace kernos::run {

// Plain lines go to standard output and warnings to standard error. On a terminal, a progress
// line stays below them. Only the first rank speaks.
class Console {
 public:
  explicit Console(bool quiet);
  ~Console() { clear_progress(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void print(std::string_view line);
  void warn(std::string_view problem);
  void show_progress(std::string_view line);

 private:
  void clear_progress();

  bool quiet_;
  bool on_terminal_;
  bool progress_shown_ = false;
};

}  // namespace kernos::run
