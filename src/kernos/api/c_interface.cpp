#include <fmt/format.h>

#include <mutex>

#include "kernos/api/distances.hpp"
#include "kernos/api/recipe.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/kernos.h"

struct kernos_solver {  // NOLINT(readability-identifier-naming): C's name
  kernos::Recipe recipe;
  std::optional<kernos::GridSolver> solver{};
};

namespace kernos {
namespace {

std::mutex one_call_at_a_time;
thread_local std::string message;

// Kokkos starts with the first call and ends with the program, perhaps before its last call.
bool has_ended = false;
struct Lifetime {
  Runtime runtime;
  ~Lifetime() { has_ended = true; }
};

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    const std::lock_guard lock(one_call_at_a_time);
    if (has_ended) return KERNOS_FAILED;
    message.clear();
    static const Lifetime lifetime;
    work();
    return KERNOS_OK;
  } catch (const std::exception& error) {
    message = error.what();
    return dynamic_cast<const InputError*>(&error) != nullptr ? KERNOS_BAD_INPUT : KERNOS_FAILED;
  } catch (...) {
    message = "an unknown failure";
    return KERNOS_FAILED;
  }
}

template <class Value>
Value* present(Value* pointer, std::string_view name) {
  if (pointer == nullptr) throw InputError(fmt::format("'{}' is null", name));
  return pointer;
}

template <class Value>
std::span<Value> list(Value* first, std::int64_t count, std::string_view name) {
  if (count < 0) throw InputError(fmt::format("'{}' has a negative size", name));
  return {count > 0 ? present(first, name) : first, static_cast<std::size_t>(count)};
}

GridSolver& started(kernos_solver* handle) {
  std::optional<GridSolver>& solver = present(handle, "solver")->solver;
  return solver ? *solver : solver.emplace(handle->recipe.make_solver());
}

// Calls use(solver) if the array has as many entries as the field.
template <class Use>
int with_field(kernos_solver* handle, const char* field, const void* values, std::int64_t count,
               const Use& use) {
  return guarded([&] {
    present(values, "values");
    const auto extents = started(handle).extents(present(field, "field"));
    if (count != extents[0] * extents[1] * extents[2] * extents[3]) {
      throw InputError(fmt::format("'{}' has {} entries, but the array has {}", field,
                                   fmt::join(extents, " x "), count));
    }
    use(started(handle));
  });
}

template <class Value>
int distances(const Value* points, int dimensions, std::int64_t count, Value* target,
              std::int64_t room) {
  return guarded([&] {
    if (count < 0 || count > pairs::most_points || dimensions < 1)
      throw InputError("there must be 0 to 2 billion points, in 1 dimension or more");
    if (room != count * (count - 1) / 2) {
      throw InputError(fmt::format("{} points have {} distances, but the array has {} entries",
                                   count, count * (count - 1) / 2, room));
    }
    const std::span<const Value> given = list(points, count * dimensions, "points");
    pair_distances({{dimensions, {given.begin(), given.end()}}},
                   list(target, room, "distances").data());
  });
}

}  // namespace
}  // namespace kernos

using namespace kernos;

const char* kernos_message() { return has_ended ? "the program is ending" : message.c_str(); }

const char* kernos_version() {
  static const std::string version = KERNOS_VERSION " (" + backend_name() + ")";
  return version.c_str();
}

int kernos_create(kernos_solver** solver, const char* kind, int dimensions, const int64_t* cells) {
  if (solver != nullptr) *solver = nullptr;
  return guarded([&] {
    present(solver, "solver");
    *solver = new kernos_solver{{present(kind, "kind"), list(cells, dimensions, "cells")}};
  });
}

int kernos_destroy(kernos_solver* solver) {
  return solver == nullptr ? KERNOS_OK : guarded([&] { delete solver; });
}

int kernos_set(kernos_solver* solver, const char* key, const double* values, int64_t count) {
  return guarded([&] {
    if (present(solver, "solver")->solver)
      throw InputError("settings must come before the first put, step or get");
    solver->recipe.set(present(key, "key"), list(values, count, "values"));
  });
}

int kernos_put(kernos_solver* solver, const char* field, const double* values, int64_t count) {
  return with_field(solver, field, values, count, [&](auto& own) { own.write(field, values); });
}

int kernos_put_float(kernos_solver* solver, const char* field, const float* values, int64_t count) {
  return with_field(solver, field, values, count, [&](auto& own) { own.write(field, values); });
}

int kernos_get(kernos_solver* solver, const char* field, double* values, int64_t count) {
  return with_field(solver, field, values, count, [&](auto& own) { own.read(field, values); });
}

int kernos_get_float(kernos_solver* solver, const char* field, float* values, int64_t count) {
  return with_field(solver, field, values, count, [&](auto& own) { own.read(field, values); });
}

int kernos_check_shape(kernos_solver* solver, const char* field, int rank, const int64_t* shape) {
  return guarded([&] {
    const auto without_ones = [](const auto& extents) {
      std::vector<std::int64_t> kept(extents.begin(), extents.end());
      std::erase(kept, 1);
      return kept;
    };
    const auto wanted = without_ones(started(solver).extents(present(field, "field")));
    if (wanted == without_ones(list(shape, rank, "shape"))) return;
    throw InputError(fmt::format("'{}' has the shape ({}), but the array has ({})", field,
                                 fmt::join(wanted, ", "), fmt::join(shape, shape + rank, ", ")));
  });
}

int kernos_step(kernos_solver* solver, int64_t steps) {
  return guarded([&] { started(solver).step(steps); });
}

int kernos_distances(const double* points, int dimensions, int64_t count, double* distances,
                     int64_t pairs) {
  return kernos::distances(points, dimensions, count, distances, pairs);
}

int kernos_distances_float(const float* points, int dimensions, int64_t count, float* distances,
                           int64_t pairs) {
  return kernos::distances(points, dimensions, count, distances, pairs);
}
