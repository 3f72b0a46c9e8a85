#pragma once

#include <mpi.h>

namespace kernos::ranks {

// Of the ranks that work, for a library that calls MPI itself.
MPI_Comm communicator();

}  // namespace kernos::ranks
