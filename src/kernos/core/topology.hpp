// What a molecular file says of its atoms, apart from where they are.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kernos {

struct Topology {
  struct Atom {
    std::string name;
    std::string type;  // the force field's, or else the element
    std::string element;
    int residue = -1;
    std::optional<double> mass{}, charge{};

    bool operator==(const Atom&) const = default;
  };

  // A molecule's number in LAMMPS is a residue without a name.
  struct Residue {
    std::string name;
    std::int64_t id = 0;
    std::map<std::string, std::string> labels{};  // such as "chainid"

    bool operator==(const Residue&) const = default;
  };

  std::vector<Atom> atoms;
  std::vector<Residue> residues;
  std::vector<std::array<int, 2>> bonds;

  // For formats whose numbers wrap around, so that only atoms in a row share a residue.
  void add_in_order(Atom atom, Residue residue) {
    if (residues.empty() || residues.back() != residue) residues.push_back(std::move(residue));
    atom.residue = static_cast<int>(residues.size()) - 1;
    atoms.push_back(std::move(atom));
  }

  bool operator==(const Topology&) const = default;
};

}  // namespace kernos
