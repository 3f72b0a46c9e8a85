// A deck and its solver. The apps, C, Fortran and Python all hold one. docs/library.md describes
// it.
#pragma once

#include <map>

#include "kernos/cases/kind.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/deck/source.hpp"
#include "kernos/run/options.hpp"

namespace kernos {

// "lbm" (or "flow"), "diffusion" or "pairs".
cases::Kind kind_named(const std::string& solver);

// Bad input throws an InputError, and leaves the case as it was. Each call first does what it needs
// of those before it here. It starts Kokkos for the rest of the program, unless that runs already.
class Case {
 public:
  // Reads the deck and its files.
  Case(const std::string& solver, const DeckSource& deck, const RunOptions& options = {})
      : Case(kind_named(solver), deck, options) {}
  Case(const cases::Kind& kind, const DeckSource& deck, const RunOptions& options = {});
  Case(Case&&) noexcept;
  Case& operator=(Case&&) noexcept;
  ~Case();

  // Without a case: every key as a Markdown table, and whether a deck has only such keys, with
  // values of their types.
  static std::string keys(const cases::Kind& kind);
  static void check_keys(const cases::Kind& kind, const DeckSource& deck);

  // Finishes checking, without taking the device's memory. Returns what --check prints.
  const std::vector<std::string>& check();

  // Steps in time may pass the deck's end, and it needs none. Solves and pairs finish with their
  // last.
  void step(std::int64_t count = 1);

  // To the deck's end. False if it was asked to stop, and may then be called again.
  bool run();

  // As in summary.json. Before the end its status is "running".
  Tree summary();
  // The columns of history.csv, with NaN where a number does not exist.
  std::map<std::string, std::vector<double>> history();
  const std::vector<std::string>& warnings() const;
  // slice.png or histogram.png of the present state, as the bytes of that file. Empty if none.
  std::string picture();
  // The same for the bodies as the grid has them. A dry run can draw them too.
  std::string draw_bodies();

  // A field has the shape that it has in the result files, such as (z, y, x, 3).
  std::vector<std::string> fields();
  Shape shape(const std::string& field);
  Element element(const std::string& field);  // in which those files store it

  // Value is float or double, on the host or the device. Reading throws if the run has diverged.
  template <class Value>
  void read(const std::string& field, Value* target);
  template <class Value>
  void write(const std::string& field, const Value* source);

  std::vector<double> read(const std::string& field);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kernos
