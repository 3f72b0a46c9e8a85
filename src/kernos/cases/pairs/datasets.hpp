#pragma once

#include "kernos/cases/fields/fields.hpp"
#include "kernos/formats/hdf5.hpp"

namespace kernos::pairs {

// The datasets of a finished job's file, which may be null, as fields that can only be read.
std::unique_ptr<cases::Fields> datasets_of(const io::Hdf5File* file);

}  // namespace kernos::pairs
