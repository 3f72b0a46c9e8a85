#include "kernos/run/console.hpp"

#include <unistd.h>

#include <iostream>

#include "kernos/ranks/ranks.hpp"

namespace kernos::run {

Console::Console(bool quiet)
    : quiet_(quiet || !ranks::is_first()), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(std::string_view line) {
  if (quiet_) return;
  clear_progress();
  std::cout << line << std::endl;
}

void Console::warn(std::string_view problem) {
  if (!ranks::is_first()) return;
  clear_progress();
  std::cerr << "warning: " << problem << '\n';
}

void Console::show_progress(std::string_view line) {
  if (quiet_ || !on_terminal_) return;
  std::cerr << '\r' << line << "\033[K" << std::flush;
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (progress_shown_) std::cerr << "\r\033[K" << std::flush;
  progress_shown_ = false;
}

}  // namespace kernos::run
