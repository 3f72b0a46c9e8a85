// Functions of time from tables, which any formula may call.
#pragma once

#include "kernos/cases/scene/values.hpp"

namespace kernos::cases {

struct WaveformKeys {
  deck::Schema& schema;

  Key<std::string> name =
      schema.text({"waveform.*.name", "by which formulas call it, as in `\"2 * inflow(t)\"`"});
  Key<io::Input> file = schema.file({"waveform.*.file", "a table of times and values"});
  Key<std::vector<std::string>> columns = schema.texts(
      {"waveform.*.columns", "the time's and the value's, by name or number from 1, among more"});
  Key<double> period = schema.number({"waveform.*.period",
                                      "after which it repeats; when absent it keeps its last value",
                                      "", Range::positive});
};

// Before any formula is read.
void define_waveforms(deck::Deck& deck, const WaveformKeys& keys);

}  // namespace kernos::cases
