#include "kernos/cases/simulation.hpp"

#include <fmt/format.h>

#include "kernos/ranks/ranks.hpp"

namespace kernos::cases {

void require_memory(const deck::Deck& deck, const std::string& key, double needed,
                    double available) {
  ranks::together([&] {
    if (needed <= available) return;
    deck.refuse(key,
                fmt::format("needs {} of memory{}, but {} is available; make it smaller (single "
                            "precision takes half of double)",
                            io::format_bytes(needed), ranks::count() > 1 ? " on each rank" : "",
                            io::format_bytes(available)));
  });
}

}  // namespace kernos::cases
