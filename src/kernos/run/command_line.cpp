#include "kernos/run/command_line.hpp"

#include <CLI/CLI.hpp>

#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {

std::string version() { return KERNOS_VERSION; }

std::optional<CommandLine> parse_command_line(const std::string& name, const std::string& summary,
                                              int argc, const char* const* argv) {
  CommandLine given;
  CLI::App app(summary, name);
  app.footer("Exit status: 0 finished, 1 failed, 2 bad input, 3 stopped early with a checkpoint.");
  const std::string mpi = ranks::library_version();
  app.set_version_flag("--version", name + " " + version() + " (" + backend_name() + ", Kokkos " +
                                        kokkos_version() + (mpi.empty() ? "" : ", " + mpi) +
                                        ")\nbuilt with " KERNOS_LIBRARIES);
  app.add_option("deck", given.deck, "The input deck, or a data file where the app takes one")
      ->type_name("FILE");
  app.add_option("--set", given.overrides, "Set a key to a TOML value; KEY= removes it")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--out", given.out, "The folder for the results")->type_name("DIR");
  const CLI::Option* restart = app.add_option("--restart", given.restart_file,
                                              "Go on from the newest checkpoint, or from FILE")
                                   ->type_name("[FILE]")
                                   ->expected(0, 1);
  app.add_flag("--force", given.force, "Replace the results of an earlier run");
  app.add_flag("--check", given.check, "Check the deck, print what follows from it, and stop");
  app.add_flag("--keys", given.keys, "List every key of a deck");
  app.add_flag("--quiet", given.quiet, "Print only warnings and errors");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError(error.what() + std::string("; see --help"));
    if (ranks::is_first()) app.exit(error);
    return std::nullopt;
  }
  given.restart = restart->count() > 0;
  // In "--restart deck.toml" the option has taken the deck for its own.
  if (given.deck.empty() && !given.restart_file.ends_with(".h5"))
    given.deck.swap(given.restart_file);
  if (given.deck.empty() && !given.keys) {
    throw InputError("name a deck, as in '" + name + " deck.toml'; see --help");
  }
  return given;
}

}  // namespace kernos::run
