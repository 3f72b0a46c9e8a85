#include <fmt/ranges.h>

#include <mutex>

#include "kernos/api/case.hpp"
#include "kernos/api/distances.hpp"
#include "kernos/api/short_keys.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/kernos.h"
#include "kernos/run/version.hpp"

// The case is made at the first call that needs it. Until then its deck may change.
struct kernos_solver {  // NOLINT(readability-identifier-naming): C's name
  kernos::cases::Kind kind;
  kernos::DeckSource deck;
  std::optional<kernos::ShortKeys> short_keys{};  // from kernos_create; they then make the deck
  kernos::RunOptions options{};
  std::optional<kernos::Case> made{};
  std::string text{};  // the last that a call gave out
};

namespace kernos {
namespace {

std::mutex one_call_at_a_time;
thread_local std::string message;

// Kokkos starts with the first call and ends with the program, perhaps before its last call.
bool has_ended = false;
struct Lifetime {
  std::shared_ptr<const Runtime> runtime = shared_runtime();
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

Case& case_of(kernos_solver* solver) {
  if (present(solver, "solver")->made) return *solver->made;
  if (solver->short_keys) solver->deck.tree = solver->short_keys->deck();
  Case made(solver->kind, solver->deck, solver->options);
  made.check();
  return solver->made.emplace(std::move(made));
}

kernos_solver& still_open(kernos_solver* solver) {
  if (present(solver, "solver")->made)
    throw InputError("settings must come before the first check, put, step, run or get");
  return *solver;
}

int open_deck(kernos_solver** solver, const char* kind, const std::function<DeckSource()>& source) {
  if (solver != nullptr) *solver = nullptr;
  return guarded([&] {
    present(solver, "solver");
    kernos_solver opened{kind_named(present(kind, "kind")), source()};
    Case::check_keys(opened.kind, opened.deck);
    *solver = new kernos_solver(std::move(opened));
  });
}

// A change that the deck's keys refuse is not kept.
void change_deck(kernos_solver* solver, DeckSource::Override change) {
  DeckSource changed = still_open(solver).deck;
  if (solver->short_keys) changed.tree = solver->short_keys->deck();
  changed.overrides.push_back(std::move(change));
  Case::check_keys(solver->kind, changed);
  solver->deck = std::move(changed);
}

HostArray copy_of(const double* values, const Shape& shape) {
  const std::span<const double> given = list(values, size_of(shape), "values");
  return {std::vector(given.begin(), given.end()), shape};
}

// With the fastest axis first.
Shape shape_of(kernos_solver* solver, const char* field) {
  const Shape shape = case_of(solver).shape(present(field, "field"));
  return {shape.rbegin(), shape.rend()};
}

// Calls use(case) if the array has as many entries as the field.
template <class Use>
int with_field(kernos_solver* solver, const char* field, const void* values, std::int64_t count,
               const Use& use) {
  return guarded([&] {
    if (count != 0) present(values, "values");
    if (const Shape shape = shape_of(solver, field); count != size_of(shape)) {
      throw InputError(fmt::format("'{}' has {} entries, but the array has {}", field,
                                   fmt::join(shape, " x "), count));
    }
    use(case_of(solver));
  });
}

void hand_over(const std::vector<double>& numbers, std::string_view name, double* values,
               std::int64_t count) {
  if (std::ssize(numbers) != count) {
    throw InputError(
        fmt::format("'{}' has {} entries, but the array has {}", name, numbers.size(), count));
  }
  std::ranges::copy(numbers, list(values, count, "values").begin());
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
  static const std::string version = run::version() + " (" + backend_name() + ")";
  return version.c_str();
}

int kernos_create(kernos_solver** solver, const char* kind, int dimensions, const int64_t* cells) {
  if (solver != nullptr) *solver = nullptr;
  return guarded([&] {
    present(solver, "solver");
    const ShortKeys keys(present(kind, "kind"), list(cells, dimensions, "cells"));
    *solver = new kernos_solver{kind_named(kind), {.file = "kernos_set", .is_implied = true}, keys};
  });
}

int kernos_open(kernos_solver** solver, const char* kind, const char* file) {
  return open_deck(solver, kind, [&] { return DeckSource::from_file(present(file, "file")); });
}

int kernos_open_text(kernos_solver** solver, const char* kind, const char* toml) {
  return open_deck(solver, kind, [&] { return DeckSource::from_text(present(toml, "toml")); });
}

int kernos_destroy(kernos_solver* solver) {
  return solver == nullptr ? KERNOS_OK : guarded([&] { delete solver; });
}

int kernos_set(kernos_solver* solver, const char* key, const double* values, int64_t count) {
  return guarded([&] {
    present(key, "key");
    const std::span<const double> numbers = list(values, count, "values");
    if (std::optional<ShortKeys>& keys = still_open(solver).short_keys)
      return keys->set(key, numbers);
    change_deck(solver, {key, count == 0 ? Tree() : Tree(copy_of(values, {count}))});
  });
}

int kernos_set_text(kernos_solver* solver, const char* key, const char* value) {
  return guarded([&] {
    change_deck(solver, {fmt::format("{}={}", present(key, "key"), present(value, "value"))});
  });
}

int kernos_set_array(kernos_solver* solver, const char* key, const double* values, int rank,
                     const int64_t* shape) {
  return guarded([&] {
    const std::span<const std::int64_t> extents = list(shape, rank, "shape");
    change_deck(solver, {present(key, "key"), copy_of(values, {extents.rbegin(), extents.rend()})});
  });
}

int kernos_write_to(kernos_solver* solver, const char* folder, int mode) {
  return guarded([&] {
    if (mode < KERNOS_NEW || mode > KERNOS_RESTART)
      throw InputError("'mode' must be KERNOS_NEW, KERNOS_FORCE or KERNOS_RESTART");
    RunOptions options{present(folder, "folder"), mode == KERNOS_FORCE};
    if (mode == KERNOS_RESTART) options.restart.emplace();
    still_open(solver).options = options;
  });
}

int kernos_check(kernos_solver* solver) {
  return guarded([&] { case_of(solver); });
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

int kernos_shape(kernos_solver* solver, const char* field, int* rank, int64_t* shape) {
  return guarded([&] {
    const Shape extents = shape_of(solver, field);
    std::ranges::copy(extents, present(shape, "shape"));
    *present(rank, "rank") = static_cast<int>(extents.size());
  });
}

int kernos_check_shape(kernos_solver* solver, const char* field, int rank, const int64_t* shape) {
  return guarded([&] {
    const auto without_ones = [](const auto& extents) {
      std::vector<std::int64_t> kept(extents.begin(), extents.end());
      std::erase(kept, 1);
      return kept;
    };
    const auto wanted = without_ones(shape_of(solver, field));
    if (wanted == without_ones(list(shape, rank, "shape"))) return;
    throw InputError(fmt::format("'{}' has the shape ({}), but the array has ({})", field,
                                 fmt::join(wanted, ", "), fmt::join(shape, shape + rank, ", ")));
  });
}

int kernos_step(kernos_solver* solver, int64_t steps) {
  return guarded([&] { case_of(solver).step(steps); });
}

int kernos_run(kernos_solver* solver) {
  return guarded([&] { case_of(solver).run(); });
}

int kernos_summary(kernos_solver* solver, const char* path, double* values, int64_t count) {
  return guarded([&] {
    const std::vector<double> numbers =
        case_of(solver).summary().at(present(path, "path")).numbers();
    hand_over(numbers, path, values, count);
  });
}

int kernos_summary_text(kernos_solver* solver, const char* path, const char** text) {
  return guarded([&] {
    const Tree entry = case_of(solver).summary().at(present(path, "path"));
    solver->text = entry.kind() == Tree::Kind::text ? entry.text() : entry.json();
    *present(text, "text") = solver->text.c_str();
  });
}

int kernos_history_rows(kernos_solver* solver, int64_t* rows) {
  return guarded([&] { *present(rows, "rows") = std::ssize(case_of(solver).history()["step"]); });
}

int kernos_history(kernos_solver* solver, const char* column, double* values, int64_t count) {
  return guarded([&] {
    const auto columns = case_of(solver).history();
    const auto found = columns.find(present(column, "column"));
    if (found != columns.end()) return hand_over(found->second, column, values, count);
    std::string known;
    for (const auto& [name, numbers] : columns) known += " " + name;
    throw InputError(fmt::format("the history has no column '{}'; it has{}", column,
                                 known.empty() ? " none before the first step" : known));
  });
}

int kernos_warnings(kernos_solver* solver, const char** text) {
  return guarded([&] {
    const std::vector<std::string>& warnings = case_of(solver).warnings();
    solver->text = fmt::format("{}", fmt::join(warnings, "\n"));
    *present(text, "text") = solver->text.c_str();
  });
}

int kernos_distances(const double* points, int dimensions, int64_t count, double* distances,
                     int64_t pairs) {
  return kernos::distances(points, dimensions, count, distances, pairs);
}

int kernos_distances_float(const float* points, int dimensions, int64_t count, float* distances,
                           int64_t pairs) {
  return kernos::distances(points, dimensions, count, distances, pairs);
}
