// The points themselves in the job's file, so that ParaView can show the tasks' values on them.
// These are for the first rank, and do nothing unless some task has such values.
#pragma once

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {

void lay_out_points(const Job& job);
void write_points(const Job& job, std::size_t frame);  // the source's present one
void finish_points(const Job& job);

}  // namespace kernos::pairs
