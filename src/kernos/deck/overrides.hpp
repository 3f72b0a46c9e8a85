#pragma once

#include <toml++/toml.h>

#include "kernos/deck/schema.hpp"

namespace kernos::deck {

// The source of whatever came from the command line.
inline constexpr std::string_view command_line_source = "--set";

// Applies one KEY=VALUE, or removes KEY if the value is empty. An entry of a list is chosen by its
// number from 0, or by its name.
void apply_override(toml::table& root, const Schema& schema, const std::string& assignment);

// The table that holds the last part of the path, made if need be.
toml::table& parent_table(toml::table& root, const std::vector<std::string>& path);

[[noreturn]] void refuse_unknown_key(const Schema& schema, std::string_view where,
                                     std::string_view path);

}  // namespace kernos::deck
