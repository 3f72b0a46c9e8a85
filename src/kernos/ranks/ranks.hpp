// The processes of a run. Without MPI, or without a Session, there is just one.
// Every function below the queries is collective: all ranks call it, in the same order.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace kernos::ranks {

using Work = std::function<void()>;

// Keeps MPI running, if a launcher started this process.
class Session {
 public:
  Session();
  ~Session();  // NOLINT(performance-trivially-destructible): it has work to do with MPI
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
};

// Empty without MPI.
std::string library_version();

int count();
int index();
inline bool is_first() { return index() == 0; }
int count_on_node();
int index_on_node();
// This rank's share of the cores that its node's ranks may use.
int cores();
// The cores that mpirun had for this node's ranks, if it bound them without being asked; else 0.
int cores_of_launcher();
// Whether messages may lie in a GPU's memory.
bool reaches_device_memory();

// Goes on with the first `kept` ranks. The others throw Idle.
void keep_first(int kept);
struct Idle {};

// In place, and with the same result on every rank. Integers wrap around.
void sum(std::span<double> values);
void sum(std::span<std::uint64_t> values);
void maximum(std::span<double> values);
// For values that one rank knows, and the others have left as zero bytes.
void merge(std::span<std::byte> bytes);

inline double sum_of(double value) { return sum({&value, 1}), value; }
inline std::uint64_t sum_of(std::uint64_t value) { return sum({&value, 1}), value; }
inline double maximum_of(double value) { return maximum({&value, 1}), value; }
inline double minimum_of(double value) { return -maximum_of(-value); }
inline bool any(bool holds) { return maximum_of(holds ? 1 : 0) > 0; }

enum class To { first, all };

// Calls room_for(bytes) where the ranks' bytes are to arrive, one rank's after another.
void gather(std::span<const std::byte> own, To receivers,
            const std::function<void*(std::int64_t)>& room_for);

template <class List>
List gathered(List own, To receivers = To::all) {
  if (count() == 1) return own;
  List all;
  gather(std::as_bytes(std::span(own)), receivers, [&](std::int64_t bytes) {
    all.resize(bytes / sizeof(own[0]));
    return all.data();
  });
  return all;
}

// The ranks that give the same name, which must be of one length on all.
inline int count_sharing(const std::string& name) {
  const std::string all = gathered(name);
  int same = 0;
  for (std::size_t at = 0; at < all.size(); at += name.size())
    same += all.compare(at, name.size(), name) == 0 ? 1 : 0;
  return same;
}

struct Message {
  int rank;
  int tag;
  void* data;
  std::int64_t bytes;
};

// Only the ranks that are named take part. `meanwhile` runs while the messages travel.
void exchange(std::span<const Message> outgoing, std::span<const Message> incoming,
              const Work& meanwhile = {});

// If the work throws on any rank, all throw the error of the first such rank.
void together(const Work& work);
inline void on_first(const Work& work) {
  together([&] {
    if (is_first()) work();
  });
}

// For an error that may have struck any of the ranks. One of them prints its message. Returns only
// if all ranks have come here with bad input; otherwise it ends them all.
void fail(const std::string& message, int status, bool is_bad_input);

}  // namespace kernos::ranks
