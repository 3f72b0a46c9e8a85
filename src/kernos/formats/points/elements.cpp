#include "kernos/formats/points/elements.hpp"

#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

// A list has a blank on both sides of each word.
bool is_among(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

// No organic molecule's atom is called so.
constexpr std::string_view plain_symbols =
    " ag al ar au ba be br cl cu fe ga ge kr li mg mn mo rb ru se si ti xe zn zr ";
// These are also a carbon, a nitrogen or the like, with a letter for its place.
constexpr std::string_view shared_symbols =
    " as bi ca cd ce co cr cs gd he hg ir la na ne ni pb pd pt sb sn sr ";
constexpr std::string_view ion_residues = " ion ions sod cal ces cad nacl cacl salt ";

std::string letters_of(std::string_view name) {
  return lower_case(name.substr(0, name.find_first_of("0123456789+-_")));
}

}  // namespace

std::string guess_element(std::string_view atom, std::string_view residue, bool has_two_letters) {
  const std::size_t first = atom.find_first_not_of("0123456789");
  if (atom == residue || first == std::string_view::npos) return std::string(atom);
  atom.remove_prefix(first);
  const std::string symbol = letters_of(atom);
  if (symbol.size() != 2) return {atom[0]};
  const bool is_marked = has_two_letters || atom[1] == symbol[1] ||
                         atom.find_first_of("+-") != std::string_view::npos ||
                         letters_of(residue) == symbol ||
                         is_among(ion_residues, letters_of(residue));
  const bool is_element =
      is_among(plain_symbols, symbol) || (is_marked && is_among(shared_symbols, symbol));
  return is_element ? std::string{atom[0], symbol[1]} : std::string{atom[0]};
}

bool is_amino_acid(std::string_view residue) {
  constexpr std::string_view names =
      " ala arg asn asp cys gln glu gly his ile leu lys met phe pro ser thr trp tyr val"
      " hid hie hip hsd hse hsp hisa hisb hisd hise hish his1 cyx cym cys2 cysh ash asph glh gluh"
      " lyn lysh lysn argn hyp mse sec pyl ace nme nma nh2 ";
  const std::string name = lower_case(residue);
  // Amber puts N or C before those that end a chain.
  const bool may_end_chain = name.size() == 4 && (name[0] == 'n' || name[0] == 'c');
  return is_among(names, name) || (may_end_chain && is_among(names, name.substr(1)));
}

bool is_water(std::string_view residue) {
  return is_among(" hoh h2o dod wat sol spc spce tip tip3 tip4 tip5 t3p t4p t5p opc swm4 ",
                  lower_case(residue));
}

}  // namespace kernos::io
