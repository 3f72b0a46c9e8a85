// TOML values: whether one suits its declaration, and what it is in C++.
#pragma once

#include <toml++/toml.h>

#include "kernos/deck/expression.hpp"
#include "kernos/deck/schema.hpp"

namespace kernos::deck {

// Throws an InputError whose text follows the key's name, such as "must be a number, not true".
void check_value(const toml::node& node, const Declaration& key, const Vocabulary& vocabulary);

// For a node that check_value passed.
template <class Value>
Value convert(const toml::node& node);
template <>
bool convert(const toml::node& node);
template <>
double convert(const toml::node& node);
template <>
std::int64_t convert(const toml::node& node);
template <>
std::string convert(const toml::node& node);
template <>
std::vector<bool> convert(const toml::node& node);
template <>
std::vector<double> convert(const toml::node& node);
template <>
std::vector<std::int64_t> convert(const toml::node& node);
template <>
std::vector<std::string> convert(const toml::node& node);

// One, or a list of them.
std::vector<Formula> to_formulas(const toml::node& node, const Vocabulary& vocabulary);

std::string to_text(const toml::node& node);

}  // namespace kernos::deck
