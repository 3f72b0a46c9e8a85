#include "kernos/run/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "kernos/core/errors.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::run {

FolderLock::FolderLock(io::OutputFolder folder) : folder_(std::move(folder)) {
  ranks::on_first([this] { lock(false); });
}

void FolderLock::release() {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
}

void FolderLock::claim() {
  ranks::on_first([this] {
    folder_.create();
    if (descriptor_ < 0) lock(true);
  });
}

std::string FolderLock::signature() const {
  std::string text(64, '\0');
  text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), 0), 0));
  return text;
}

// A failure here need not stop the run.
void FolderLock::sign(const std::string& signature) const {
  if (ftruncate(descriptor_, 0) == 0 &&
      pwrite(descriptor_, signature.data(), signature.size(), 0) > 0)
    fsync(descriptor_);
}

// A file system that has no locks must not keep every run from starting.
void FolderLock::lock(bool may_create) {
  descriptor_ = open(folder_.lock().c_str(), O_RDWR | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666);
  if (descriptor_ < 0 || flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  release();
  throw InputError(folder_.path().string() +
                   " is in use by a run that is still going; wait for it, or choose another --out");
}

}  // namespace kernos::run
