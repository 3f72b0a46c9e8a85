#include "kernos/run/overwrite_guard.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/output/field_dataset.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {

[[noreturn]] void refuse_going_back(const io::OutputFolder& folder, std::int64_t step) {
  throw InputError(fmt::format(
      "{} holds results from after step {}; add --force to replace them, or choose another --out",
      folder.path().string(), step));
}

}  // namespace

void OverwriteGuard::check(const deck::Deck& deck, const std::optional<Restart>& restart) {
  const std::string text = deck.resolved();
  signature_ = fmt::format("{:016x}\n", io::checksum_of(std::as_bytes(std::span(text)), 1));
  ranks::on_first([&] {
    refuse_replacing_inputs(deck);
    look_for_results(restart);
  });
}

void OverwriteGuard::check_end(const cases::Plan& plan,
                               const std::optional<Restart>& restart) const {
  if (options_.force || !restart || !restart->is_in_folder) return;
  ranks::on_first([&] {
    const auto summary = cases::Json::parse(std::ifstream(folder_.summary()), nullptr, false);
    if (!summary.is_object() || summary.value("status", "") != "finished") return;
    // A steady run may end anywhere.
    const std::int64_t earliest_end = plan.steady ? restart->step() : plan.steps;
    if (summary.value("steps", std::int64_t{0}) > earliest_end)
      refuse_going_back(folder_, earliest_end);
  });
}

void OverwriteGuard::claim(const std::optional<Restart>& restart) {
  lock_.claim();
  ranks::on_first([&] {
    // Another run may have come and gone since the check.
    look_for_results(restart);
    if (restart && restart->is_in_folder) return;
    folder_.set_results_aside();
    lock_.sign(signature_);
  });
}

void OverwriteGuard::release() {
  released_with_ = last_changes();
  lock_.release();
}

void OverwriteGuard::reclaim() {
  if (!released_with_) return;
  lock_.claim();
  ranks::on_first([&] {
    if (last_changes() == released_with_) return;
    lock_.release();
    throw InputError(folder_.path().string() +
                     " has been changed since this run paused, so it cannot go on there");
  });
  released_with_.reset();
}

// Every run writes one of these, or both.
std::array<std::filesystem::file_time_type, 2> OverwriteGuard::last_changes() const {
  std::error_code missing_has_a_time_of_its_own;
  return {last_write_time(folder_.history(), missing_has_a_time_of_its_own),
          last_write_time(folder_.summary(), missing_has_a_time_of_its_own)};
}

void OverwriteGuard::refuse_replacing_inputs(const deck::Deck& deck) const {
  std::vector<io::Path> at_risk = folder_.results();
  std::ranges::copy(folder_.replaced().results(), std::back_inserter(at_risk));
  // A folder stands for its last snapshot.
  for (const io::OutputFolder& holder : {folder_, folder_.replaced()}) {
    if (!holder.snapshots().empty()) at_risk.push_back(holder.path());
  }
  for (const auto& [key, input] : deck.files()) {
    std::error_code missing_is_different;
    const auto is_input = [&, &input = input](const io::Path& file) {
      return std::filesystem::equivalent(file, input, missing_is_different);
    };
    if (std::ranges::none_of(at_risk, is_input)) continue;
    deck.refuse(key, fmt::format("is among the files that a run in {} replaces; move it, or choose "
                                 "another --out",
                                 folder_.path().string()));
  }
}

void OverwriteGuard::look_for_results(const std::optional<Restart>& restart) const {
  if (options_.force || !folder_.has_results()) return;
  if (restart && restart->is_in_folder) {
    const bool is_named = !options_.restart.value_or("").empty();
    if (is_named && folder_.checkpoints().rbegin()->first != restart->step())
      refuse_going_back(folder_, restart->step());
    return;
  }
  // A job that is queued again repeats its command. Release 0.1 left no signature.
  const std::string last = lock_.signature();
  if (!restart && folder_.was_cut_short() &&
      (last == signature_ || (last.empty() && options_.restart)))
    return;
  throw InputError(fmt::format(
      "{} holds the results of another run; add --force to replace them{}, or choose another --out",
      folder_.path().string(),
      folder_.checkpoints().empty() ? "" : ", use --restart to go on with that run"));
}

}  // namespace kernos::run
