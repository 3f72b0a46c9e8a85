#include "kernos/api/command_line.hpp"

#include <CLI/CLI.hpp>

#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/version.hpp"

namespace kernos {

std::optional<CommandLine> parse_command_line(const std::string& name, const std::string& summary,
                                              int argc, const char* const* argv) {
  CommandLine given;
  std::string deck, out, checkpoint;
  std::vector<std::string> overrides;
  bool quiet = false;
  CLI::App app(summary, name);
  app.footer("Exit status: 0 finished, 1 failed, 2 bad input, 3 stopped early with a checkpoint.");
  const std::string mpi = ranks::library_version();
  app.set_version_flag("--version", name + " " + run::version() + " (" + backend_name() +
                                        ", Kokkos " + kokkos_version() +
                                        (mpi.empty() ? "" : ", " + mpi) + ")\nbuilt with " +
                                        run::libraries());
  app.add_option("deck", deck, "The input deck, or a data file where the app takes one")
      ->type_name("FILE");
  app.add_option("--set", overrides, "Set a key to a TOML value; KEY= removes it")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--out", out, "The folder for the results")->type_name("DIR");
  const CLI::Option* restart =
      app.add_option("--restart", checkpoint, "Go on from the newest checkpoint, or from FILE")
          ->type_name("[FILE]")
          ->expected(0, 1);
  app.add_flag("--force", given.options.force, "Replace the results of an earlier run");
  app.add_flag("--check", given.options.is_dry_run,
               "Check the deck, print what follows from it, and stop");
  app.add_option("--draw", given.drawing, "As --check, with a picture of the bodies' cells")
      ->type_name("FILE.png");
  app.add_flag("--keys", given.lists_keys, "List every key of a deck");
  app.add_flag("--quiet", quiet, "Print only warnings and errors");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw InputError(error.what() + std::string("; see --help"));
    if (ranks::is_first()) app.exit(error);
    return std::nullopt;
  }
  if (out.starts_with("--")) {
    throw InputError("--out needs a folder, but the option " + out +
                     " follows it; for a folder of that name, write ./" + out);
  }
  if (!given.drawing.empty() && !given.drawing.ends_with(".png"))
    throw InputError("--draw needs a name that ends in .png, not " + given.drawing);
  given.options.is_dry_run = given.options.is_dry_run || !given.drawing.empty();
  // In "--restart deck.toml" the option has taken the deck for its own.
  if (deck.empty() && !checkpoint.ends_with(".h5")) deck.swap(checkpoint);
  if (deck.empty() && !given.lists_keys) {
    throw InputError("name a deck, as in '" + name + " deck.toml'; see --help");
  }
  given.deck = DeckSource::from_file(deck);
  for (const std::string& assignment : overrides) given.deck.set(assignment);
  given.options.folder = out;
  if (restart->count() > 0) given.options.restart = checkpoint;
  given.options.printing = quiet ? Printing::warnings : Printing::everything;
  given.options.heeds_signals = true;
  return given;
}

}  // namespace kernos
