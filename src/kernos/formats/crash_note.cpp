#include "kernos/formats/crash_note.hpp"

#include <unistd.h>

#include <array>
#include <csignal>

namespace kernos::io {
namespace {

thread_local const std::string* present_note = nullptr;
std::array<struct sigaction, NSIG> earlier_handlers{};

void on_crash(int signal) {
  if (present_note != nullptr &&
      write(STDERR_FILENO, present_note->data(), present_note->size()) > 0)
    _exit(2);
  sigaction(signal, &earlier_handlers[signal], nullptr);
  static_cast<void>(raise(signal));
}

}  // namespace

void tell_of_crashes() {
  struct sigaction action {};
  action.sa_handler = on_crash;
  for (const int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGBUS})
    sigaction(signal, &action, &earlier_handlers[signal]);
}

CrashNote::CrashNote(const std::string& problem) : line_("error: " + problem + "\n") {
  present_note = &line_;
}

CrashNote::~CrashNote() { present_note = nullptr; }

}  // namespace kernos::io
