// A library may crash on a damaged file, as chemfiles does on some XTC frames. An app then ends as
// it does on any bad input, and names the file.
#pragma once

#include <string>

namespace kernos::io {

// For an app's start. A crash elsewhere goes on to the handler from before.
void tell_of_crashes();

// Says what a crash of this thread would mean, while it lives.
class CrashNote {
 public:
  explicit CrashNote(const std::string& problem);
  ~CrashNote();
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;

 private:
  std::string line_;
};

}  // namespace kernos::io
