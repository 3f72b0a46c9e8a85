// A finished histogram as HDF5, and with a folder as a table and as a picture.
#pragma once

#include "kernos/formats/hdf5.hpp"
#include "kernos/output/output_folder.hpp"
#include "kernos/pairs/radial.hpp"

namespace kernos::pairs {

struct Histogram {
  Bins bins;
  bool has_rdf = false;
  Radial all;
  std::vector<std::string> species{};
  std::vector<Radial> by_species{};  // around species a, of species b, at a * count + b
  std::string unit{};                // of the distances
};

std::string draw_histogram(const Histogram& histogram);  // as PNG

void write_histogram(const Histogram& histogram, const io::Hdf5File& file,
                     const std::optional<io::OutputFolder>& folder);

}  // namespace kernos::pairs
