#include "kernos/formats/images/series.hpp"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/image.hpp"

namespace kernos::io {
namespace {

using Numbered = std::map<std::int64_t, Path>;

// Each with the numbers in its name, the last one first.
std::map<Path, std::vector<std::int64_t>> matching_files(const Path& pattern) {
  const bool is_folder = std::filesystem::is_directory(pattern);
  const std::string glob = is_folder ? "*" : pattern.filename().string();
  const std::string prefix = glob.substr(0, glob.find('*'));
  const std::string suffix = glob.substr(glob.find('*') + 1);
  const std::regex digits(R"(\d{1,18}(?!\d))");
  std::map<Path, std::vector<std::int64_t>> files;
  std::error_code missing_is_empty;
  for (const auto& entry : std::filesystem::directory_iterator(
           is_folder ? pattern : pattern.parent_path() / ".", missing_is_empty)) {
    const std::string name = entry.path().filename().string();
    const ImageFormat format = format_of(entry.path());
    if (name.starts_with('.') || !name.starts_with(prefix) || !name.ends_with(suffix) ||
        (format != ImageFormat::tiff && format != ImageFormat::png)) {
      continue;
    }
    std::vector<std::int64_t>& numbers = files[entry.path().lexically_normal()];
    for (std::sregex_iterator found(name.begin(), name.end(), digits), end; found != end; ++found)
      numbers.insert(numbers.begin(), std::stoll(found->str()));
  }
  return files;
}

// By the last number that no two names share.
Numbered numbered_slices(const Path& pattern) {
  const auto files = matching_files(pattern);
  if (files.empty()) throw InputError(pattern.string() + ": no TIFF or PNG slices are there");
  Path odd_one;
  for (std::size_t place = 0;; ++place) {
    Numbered slices;
    bool have_numbers = true;
    for (const auto& [file, numbers] : files) {
      have_numbers = have_numbers && place < numbers.size();
      if (place < numbers.size() && slices.emplace(numbers[place], file).second) continue;
      if (odd_one.empty()) odd_one = file;
    }
    if (slices.size() == files.size()) return slices;
    if (have_numbers) continue;
    throw InputError(fmt::format(
        "{}: has no slice number of its own; name the series more closely, as in slice_*.tif",
        odd_one.string()));
  }
}

}  // namespace

std::vector<Input> series_files(const Path& pattern) {
  const Numbered slices = numbered_slices(pattern);
  // The least step is the series' own, wherever the gap is.
  std::int64_t step = std::numeric_limits<std::int64_t>::max();
  for (auto next = std::next(slices.begin()); next != slices.end(); ++next)
    step = std::min(step, next->first - std::prev(next)->first);
  std::vector<Input> ordered;
  for (const auto& [number, file] : slices) {
    if (number != slices.begin()->first + step * std::ssize(ordered)) {
      throw InputError(fmt::format(
          "{}: the numbers are uneven between {} and {}; a slice is missing", pattern.string(),
          ordered.back().path.filename().string(), file.filename().string()));
    }
    ordered.emplace_back(file);
  }
  return ordered;
}

}  // namespace kernos::io
