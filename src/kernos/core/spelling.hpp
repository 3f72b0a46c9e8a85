#pragma once

#include <optional>
#include <span>
#include <string>

namespace kernos {

// Letters to add, drop, change or swap, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest_word(std::string_view word,
                                        std::span<const std::string> candidates);

}  // namespace kernos
