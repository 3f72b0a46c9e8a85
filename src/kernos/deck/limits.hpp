// Bounds on a deck's text, far above real use, that keep a wrong file from exhausting the machine.
#pragma once

#include <filesystem>
#include <string>

namespace kernos::deck {

// Refuses a file above 16 MiB without reading it.
std::string read_deck_text(const std::filesystem::path& file);

// toml++ limits nested values, but recurses through dotted keys of any depth.
void refuse_deep_keys(std::string_view text, std::string_view source);

// For a file that has failed as a deck. Returns if its ending is one that a deck may have.
void refuse_other_format(const std::filesystem::path& file);

}  // namespace kernos::deck
