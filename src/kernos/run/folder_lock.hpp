// Keeps two runs out of one folder. The system lets go of the lock when its process ends, however
// it ends, so the file that bears it never needs removing.
#pragma once

#include "kernos/output/output_folder.hpp"

namespace kernos::run {

class FolderLock {
 public:
  // Locks a folder that a run has used before, and touches no other.
  explicit FolderLock(io::OutputFolder folder);
  ~FolderLock() { release(); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  // Makes the folder and locks it. Like the constructor, throws an InputError if it is in use.
  void claim();
  void release();

  // The lock's file names the run that last began in the folder. Empty if it does not.
  std::string signature() const;
  void sign(const std::string& signature) const;

 private:
  void lock(bool may_create);

  io::OutputFolder folder_;
  int descriptor_ = -1;
};

}  // namespace kernos::run
