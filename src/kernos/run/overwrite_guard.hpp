// Keeps a run from replacing results that it was not told to, and from ever replacing its inputs.
#pragma once

#include "kernos/run/folder_lock.hpp"
#include "kernos/run/restart.hpp"

namespace kernos::run {

class OverwriteGuard {
 public:
  // Locks the folder, if a run has used it before.
  OverwriteGuard(const io::OutputFolder& folder, RunOptions options)
      : folder_(folder), options_(std::move(options)), lock_(folder) {}

  // Once the deck has been read. All of these throw an InputError.
  void check(const deck::Deck& deck, const std::optional<Restart>& restart);
  // Once the end of the run is known.
  void check_end(const cases::Plan& plan, const std::optional<Restart>& restart) const;

  // Makes the folder, locks it, and sets aside the results that the run does not go on with.
  void claim(const std::optional<Restart>& restart);

  // Lets other runs have the folder, while a program keeps the case for its results.
  void release();
  // Before it goes on after all. Throws if another run has been there.
  void reclaim();

 private:
  std::array<std::filesystem::file_time_type, 2> last_changes() const;
  void refuse_replacing_inputs(const deck::Deck& deck) const;
  void look_for_results(const std::optional<Restart>& restart) const;

  io::OutputFolder folder_;
  RunOptions options_;
  FolderLock lock_;
  std::string signature_;  // of the deck
  std::optional<std::array<std::filesystem::file_time_type, 2>> released_with_;
};

}  // namespace kernos::run
