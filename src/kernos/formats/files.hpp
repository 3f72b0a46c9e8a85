#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace kernos::io {

using Path = std::filesystem::path;

// These two throw an InputError that names the file and the cause.
std::ifstream open_input(const Path& path);

// Zeros where the file has ended.
std::vector<unsigned char> read_bytes(std::ifstream& file, std::int64_t count);

// As UTF-8 with no byte-order mark and with \n between lines.
std::string read_text(const Path& path);
// The same for bytes that are at hand.
std::string as_text(std::string bytes, const Path& path);
// The whole of a file that may be gzipped.
std::string read_unpacked(const Path& path);

// Where a file grows until it is whole.
Path partial_name(const Path& path);

// Puts the partial file on disk and renames it, so that a reader or a crash never meets half of it.
void publish(const Path& path);

// Waits until the file's contents are on disk.
void sync_file(const Path& path);

// Takes the disk space for the holes in a file, where the file system can.
void reserve_space(const Path& path);

void replace_text(const Path& path, std::string_view text);

// Throws, with the system's reason, if the stream has failed.
void check_written(std::ostream& stream, const Path& path);

// Its number in the file system, which changes when another takes its name; 0 if there is none.
std::uintmax_t number_of(const Path& path);

// In bytes, for a folder that need not exist yet.
double disk_available(Path folder);

// Such as "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace kernos::io
