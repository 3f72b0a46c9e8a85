#include "kernos/ranks/ranks_mpi.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>
#include <limits>
#include <numeric>
#include <thread>

#include "kernos/core/cores.hpp"
#include "kernos/ranks/ranks.hpp"

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace kernos::ranks {
namespace {

struct Team {
  MPI_Comm working = MPI_COMM_NULL;
  MPI_Comm failing = MPI_COMM_NULL;  // the same ranks, apart from whatever they are waiting in
  int count = 1;
  int index = 0;
  int count_on_node = 1;
  int index_on_node = 0;
  int cores = 1;
};

Team team;

// Alone, Open MPI would start a daemon, which is slow and fails in many containers.
bool has_launcher() {
  const char* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return (tasks != nullptr && std::string_view(tasks) != "1") ||
         std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK",
                                        "PALS_RANKID", "MV2_COMM_WORLD_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

int share_of_cores(MPI_Comm node) {
  cpu_set_t cores = allowed_cores();
  const int own = CPU_COUNT(&cores);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof(cores), MPI_BYTE, MPI_BOR, node);
  return std::max(std::min(own, CPU_COUNT(&cores) / team.count_on_node), 1);
}

void form_team(int kept) {
  int launched = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &launched);
  team = {};
  MPI_Comm_split(MPI_COMM_WORLD, launched < kept ? 0 : MPI_UNDEFINED, launched, &team.working);
  if (launched >= kept) return;
  MPI_Comm_dup(team.working, &team.failing);
  MPI_Comm_size(team.working, &team.count);
  MPI_Comm_rank(team.working, &team.index);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(team.working, MPI_COMM_TYPE_SHARED, team.index, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &team.count_on_node);
  MPI_Comm_rank(node, &team.index_on_node);
  team.cores = share_of_cores(node);
  MPI_Comm_free(&node);
}

int as_count(std::int64_t size) {
  if (size <= std::numeric_limits<int>::max()) return static_cast<int>(size);
  throw std::runtime_error("a message between ranks is above MPI's limit of 2 GiB");
}

template <class Value>
void reduce(std::span<Value> values, MPI_Datatype type, MPI_Op operation) {
  if (team.count == 1 || values.empty()) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), as_count(std::ssize(values)), type, operation,
                team.working);
}

bool completes_within(MPI_Request& request, int milliseconds) {
  int is_done = 0;
  for (int waited = 0; waited <= milliseconds && is_done == 0; ++waited) {
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return is_done != 0;
}

// Among the ranks that have failed, the lowest speaks.
bool hears_from_a_lower_rank() {
  MPI_Request claim = MPI_REQUEST_NULL;
  MPI_Irecv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, team.failing, &claim);
  if (completes_within(claim, 0)) return true;
  std::vector<MPI_Request> claims(team.count);
  for (int other = 0; other < team.count; ++other) {
    if (other > team.index) MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, team.failing, &claims[other]);
  }
  if (completes_within(claim, 1000)) return true;
  // A lower rank that fails from now on is too late to speak.
  for (int other = 0; other < team.index; ++other)
    MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, team.failing, &claims[other]);
  return false;
}

}  // namespace

Session::Session() {
  if (!has_launcher()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  // Only this thread calls MPI, but OpenMP's run beside it.
  if (provided < MPI_THREAD_FUNNELED) {
    std::cerr << "error: this MPI allows no threads beside it; use one with MPI_THREAD_FUNNELED\n";
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  form_team(std::numeric_limits<int>::max());
}

Session::~Session() {
  int is_running = 0;
  MPI_Initialized(&is_running);
  std::cout.flush();
  if (is_running != 0) MPI_Finalize();
  team = {};
}

MPI_Comm communicator() { return team.working; }

std::string library_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

int count() { return team.count; }
int index() { return team.index; }
int count_on_node() { return team.count_on_node; }
int index_on_node() { return team.index_on_node; }
int cores() { return team.count == 1 ? usable_cores() : team.cores; }

int cores_of_launcher() {
  const bool was_asked = std::getenv("OMPI_MCA_hwloc_base_binding_policy") != nullptr ||
                         std::getenv("OMPI_MCA_rmaps_base_mapping_policy") != nullptr;
  cpu_set_t cores{};
  if (was_asked || std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr ||
      sched_getaffinity(getppid(), sizeof(cores), &cores) != 0) {
    return 0;
  }
  return CPU_COUNT(&cores) > usable_cores() ? CPU_COUNT(&cores) : 0;
}

bool reaches_device_memory() {
  for (const char* name : {"KERNOS_DEVICE_BUFFERS", "MPICH_GPU_SUPPORT_ENABLED"}) {
    if (const char* const value = std::getenv(name)) return std::string_view(value) == "1";
  }
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void keep_first(int kept) {
  if (kept == team.count) return;
  form_team(kept);
  if (team.working != MPI_COMM_NULL) return;
  // A request to stop reaches every process, and must not end the job unsaved.
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, SIG_IGN);
  throw Idle{};
}

void sum(std::span<double> values) { reduce(values, MPI_DOUBLE, MPI_SUM); }
void sum(std::span<std::uint64_t> values) { reduce(values, MPI_UINT64_T, MPI_SUM); }
void maximum(std::span<double> values) { reduce(values, MPI_DOUBLE, MPI_MAX); }
void merge(std::span<std::byte> bytes) { reduce(bytes, MPI_BYTE, MPI_BOR); }

void gather(std::span<const std::byte> own, To receivers,
            const std::function<void*(std::int64_t)>& room_for) {
  const int size = as_count(std::ssize(own));
  std::vector<int> sizes(team.count);
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, team.working);
  const int total = as_count(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}));
  std::vector<int> starts(team.count);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  if (receivers == To::all) {
    MPI_Allgatherv(own.data(), size, MPI_BYTE, room_for(total), sizes.data(), starts.data(),
                   MPI_BYTE, team.working);
  } else {
    MPI_Gatherv(own.data(), size, MPI_BYTE, is_first() ? room_for(total) : nullptr, sizes.data(),
                starts.data(), MPI_BYTE, 0, team.working);
  }
}

void exchange(std::span<const Message> outgoing, std::span<const Message> incoming,
              const Work& meanwhile) {
  // A benchmark steps one rank's box with no others there.
  if (team.count == 1) incoming = outgoing = {};
  std::vector<MPI_Request> requests(incoming.size() + outgoing.size());
  MPI_Request* next = requests.data();
  for (const auto& [rank, tag, data, bytes] : incoming)
    MPI_Irecv(data, as_count(bytes), MPI_BYTE, rank, tag, team.working, next++);
  for (const auto& [rank, tag, data, bytes] : outgoing)
    MPI_Isend(data, as_count(bytes), MPI_BYTE, rank, tag, team.working, next++);
  if (meanwhile) meanwhile();
  if (!requests.empty())
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void fail(const std::string& message, int status, bool is_bad_input) {
  if (team.failing == MPI_COMM_NULL) return void(std::cerr << message);
  MPI_Request everyone = MPI_REQUEST_NULL;
  MPI_Ibarrier(team.failing, &everyone);
  const bool have_all_failed = completes_within(everyone, 2000);
  const bool speaks = have_all_failed ? is_first() : !hears_from_a_lower_rank();
  if (speaks) std::cerr << message;
  // MPI's own clean-up calls HDF5's, which crashes on a file that could not be closed.
  if (have_all_failed && is_bad_input) return;
  if (!speaks) std::this_thread::sleep_for(std::chrono::seconds(20));
  MPI_Abort(MPI_COMM_WORLD, status);
}

}  // namespace kernos::ranks
