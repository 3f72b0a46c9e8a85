// What the names of atoms and residues tell.
#pragma once

#include <string>

namespace kernos::io {

// The name's first letter, as in a protein, where CA is a carbon. It is the first two where those
// cannot be such a name, or the atom is an ion. An atom with its residue's name keeps all of it.
// `has_two_letters` is the format's own word on that.
std::string guess_element(std::string_view atom, std::string_view residue,
                          bool has_two_letters = false);

// By the names in the PDB and in the force fields of Amber, CHARMM and GROMACS.
bool is_amino_acid(std::string_view residue);
bool is_water(std::string_view residue);

}  // namespace kernos::io
