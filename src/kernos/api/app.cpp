#include "kernos/api/app.hpp"

#include <iostream>

#include "kernos/api/case.hpp"
#include "kernos/api/command_line.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/formats/crash_note.hpp"
#include "kernos/formats/files.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos {

int run_app(cases::Kind (*make_kind)(), int argc, const char* const* argv) noexcept {
  enum ExitStatus { finished = 0, failed = 1, bad_input = 2, stopped = 3 };
  const ranks::Session session;
  io::tell_of_crashes();
  try {
    const cases::Kind kind = make_kind();
    const auto given = parse_command_line(kind.name, kind.summary, argc, argv);
    if (!given) return finished;
    if (given->lists_keys) {
      if (ranks::is_first()) std::cout << Case::keys(kind);
      return finished;
    }
    Case job(kind, given->deck, given->options);
    if (given->drawing.empty()) return job.run() ? finished : stopped;
    const std::string picture = job.draw_bodies();
    ranks::on_first([&] {
      if (picture.empty()) throw InputError("--draw has no bodies to draw");
      io::replace_text(given->drawing, picture);
    });
    return finished;
  } catch (const ranks::Idle&) {
    return finished;
  } catch (const std::exception& error) {
    const ExitStatus status =
        dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
    ranks::fail(std::string("error: ") + error.what() + "\n", status, status == bad_input);
    return status;
  }
}

}  // namespace kernos
