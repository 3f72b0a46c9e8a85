#include "kernos/run/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "kernos/ranks/ranks.hpp"

namespace kernos::run {

Console::Console(Printing printing)
    : printing_(ranks::is_first() ? printing : Printing::nothing),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(std::string_view line) {
  if (printing_ != Printing::everything) return;
  clear_progress();
  std::cout << line << std::endl;
}

void Console::warn(std::string_view problem) {
  if (std::ranges::count(warnings_, problem) > 0) return;
  warnings_.emplace_back(problem);
  if (printing_ == Printing::nothing) return;
  clear_progress();
  std::cerr << "warning: " << problem << '\n';
}

void Console::show_progress(std::string_view line) {
  if (printing_ != Printing::everything || !on_terminal_) return;
  std::cerr << '\r' << line << "\033[K" << std::flush;
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (progress_shown_) std::cerr << "\r\033[K" << std::flush;
  progress_shown_ = false;
}

}  // namespace kernos::run
