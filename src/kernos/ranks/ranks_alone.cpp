// The build without MPI.
#include <cstdlib>
#include <iostream>

#include "kernos/core/cores.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::ranks {

Session::Session() {
  const char* const launched = std::getenv("OMPI_COMM_WORLD_RANK");
  if (launched != nullptr && std::string_view(launched) == "1") {
    std::cerr << "warning: this build has no MPI, so each process runs the whole deck by itself; "
                 "build with ./setup --mpi\n";
  }
}

Session::~Session() = default;

std::string library_version() { return {}; }
int count() { return 1; }
int index() { return 0; }
int count_on_node() { return 1; }
int index_on_node() { return 0; }
int cores() { return usable_cores(); }
int cores_of_launcher() { return 0; }
bool reaches_device_memory() { return false; }
void keep_first(int /*kept*/) {}
void sum(std::span<double> /*values*/) {}
void sum(std::span<std::uint64_t> /*values*/) {}
void maximum(std::span<double> /*values*/) {}
void merge(std::span<std::byte> /*bytes*/) {}

void gather(std::span<const std::byte> own, To /*receivers*/,
            const std::function<void*(std::int64_t)>& room_for) {
  std::copy(own.begin(), own.end(), static_cast<std::byte*>(room_for(std::ssize(own))));
}

void exchange(std::span<const Message> /*outgoing*/, std::span<const Message> /*incoming*/,
              const Work& meanwhile) {
  if (meanwhile) meanwhile();
}

void fail(const std::string& message, int /*status*/, bool /*is_bad_input*/) {
  std::cerr << message;
}

}  // namespace kernos::ranks
