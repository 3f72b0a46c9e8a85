// Elements for the formats that give only the names of atoms.
#pragma once

#include <string>

namespace kernos::io {

// The name's first letter, as in a protein, where CA is a carbon. It is the first two where those
// cannot be such a name, or the atom is an ion. An atom with its residue's name keeps all of it.
// `has_two_letters` is the format's own word on that.
std::string guess_element(std::string_view atom, std::string_view residue,
                          bool has_two_letters = false);

}  // namespace kernos::io
