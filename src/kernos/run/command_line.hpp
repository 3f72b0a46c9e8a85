#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kernos::run {

struct CommandLine {
  std::string deck;
  std::vector<std::string> overrides;
  std::string out;
  bool restart = false;
  std::string restart_file;  // the newest checkpoint when empty
  bool force = false;
  bool check = false;
  bool keys = false;
  bool quiet = false;
};

// Returns nothing when it has printed the help or the version.
std::optional<CommandLine> parse_command_line(const std::string& name, const std::string& summary,
                                              int argc, const char* const* argv);

std::string version();

}  // namespace kernos::run
