#pragma once

#include "kernos/deck/source.hpp"
#include "kernos/run/options.hpp"

namespace kernos {

struct CommandLine {
  DeckSource deck;
  RunOptions options;
  bool lists_keys = false;
  std::string drawing;  // the file for a picture of the bodies
};

// Returns nothing when it has printed the help or the version.
std::optional<CommandLine> parse_command_line(const std::string& name, const std::string& summary,
                                              int argc, const char* const* argv);

}  // namespace kernos
