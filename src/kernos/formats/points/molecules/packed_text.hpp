// Text that gzip or xz has packed, as the name's ending tells. bzip2 is not among them: chemfiles
// would hang on a file that is cut, and read only the first part of one from pbzip2.
#pragma once

#include "kernos/formats/files.hpp"
#include "kernos/formats/points/molecules/chemfiles.hpp"

namespace kernos::io {

chem::Packing packing_of(const Path& path);
inline bool is_packed_text(const Path& path) { return packing_of(path) != chem::Packing::none; }

// Reads up to so many bytes of a file that may be packed, and returns how many; 0 at the end.
using TextStream = std::function<std::size_t(char* target, std::size_t most)>;
TextStream open_text(const Path& path);

// As read_text(), for such a file.
std::string read_packed_text(const Path& path);

}  // namespace kernos::io
