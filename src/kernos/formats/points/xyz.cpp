// XYZ, and extended XYZ with its cell and columns in the comment line.
#include <utility>

#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

// The words of `key=value`, with the value perhaps in quotes or brackets.
std::optional<std::vector<std::string>> value_of(const std::string& comment, std::string_view key) {
  for (std::size_t at = comment.find(key); at != std::string::npos;
       at = comment.find(key, at + 1)) {
    std::string_view rest = trim(std::string_view(comment).substr(at + key.size()));
    if ((at > 0 && comment[at - 1] > ' ') || !rest.starts_with('=')) continue;
    rest = trim(rest.substr(1));
    std::size_t end = rest.find_first_of(" \t");
    if (rest.starts_with('"') || rest.starts_with('\'')) end = rest.find(rest[0], 1);
    if (rest.starts_with('[')) end = rest.find(rest.starts_with("[[") ? "]]" : "]");
    if (rest.starts_with('{')) end = rest.find('}');
    std::string value(rest.substr(0, end));
    std::ranges::replace_if(
        value,
        [](char letter) {
          return std::string_view("\"'[]{},:").find(letter) != std::string_view::npos;
        },
        ' ');
    std::vector<std::string_view> words;
    split_words(value, words);
    return std::vector<std::string>(words.begin(), words.end());
  }
  return std::nullopt;
}

class XyzReader final : public FrameReader {
 public:
  explicit XyzReader(const Path& path) : lines_(path) {}

  std::optional<Frame> next() override {
    if (!lines_.next_filled()) return std::nullopt;
    const std::int64_t atoms =
        lines_.announce(lines_.words().size() > 2 ? "" : lines_.words()[0],
                        std::exchange(is_first_, false) ? "name a bare table of points .txt or .csv"
                                                        : "check the count of the frame before");
    const std::string comment = lines_.next() ? lower_case(lines_.text()) : "";
    Frame frame{{}, read_cell(comment)};
    const Columns columns = read_columns(comment);
    for (std::int64_t atom = 0; atom < atoms; ++atom) {
      lines_.next_atom(atom);
      const std::vector<std::string_view>& words = lines_.words();
      if (words.size() < columns.count) lines_.refuse_atom(atom, "an element and x y z");
      for (std::size_t k = columns.position; k < columns.position + 3; ++k)
        frame.points.coordinates.push_back(lines_.finite_number(words[k]));
      if (columns.species) frame.species.add(words[*columns.species]);
    }
    return frame;
  }

 private:
  struct Columns {
    std::optional<std::size_t> species;
    std::size_t position;
    std::size_t count;  // up to the last of those
  };

  // Properties=name:type:count:...
  Columns read_columns(const std::string& comment) const {
    const auto words = value_of(comment, "properties");
    if (!words) return {0, 1, 4};
    std::optional<std::size_t> position;
    std::optional<std::size_t> species;
    double column = 0;
    for (std::size_t k = 0; k + 2 < words->size() && column >= 0 && column < 1e6; k += 3) {
      const std::string& name = (*words)[k];
      if (name == "pos") position = static_cast<std::size_t>(column);
      if (name == "species" || (!species && (name == "z" || name == "type" || name == "element")))
        species = static_cast<std::size_t>(column);
      column += parse_number((*words)[k + 2]).value_or(0);
    }
    if (!position) lines_.refuse("Properties has no 'pos'");
    return {species, *position, std::max(*position + 3, species.value_or(0) + 1)};
  }

  std::optional<Cell> read_cell(const std::string& comment) const {
    const auto numbers = value_of(comment, "lattice");
    if (!numbers) return std::nullopt;
    if (numbers->size() != 9) lines_.refuse("Lattice needs nine numbers in quotes");
    Cell cell;
    for (int k = 0; k < 9; ++k)
      cell.vectors[k / 3][k % 3] = lines_.finite_number((*numbers)[k], "Lattice entry");
    if (const auto flags = value_of(comment, "pbc")) {
      for (std::size_t k = 0; k < 3; ++k) {
        const char flag = flags->size() == 3 ? (*flags)[k][0] : '?';
        if (std::string_view("tf01").find(flag) == std::string_view::npos)
          lines_.refuse("pbc needs three of T and F in quotes");
        cell.periodic[k] = flag == 't' || flag == '1';
      }
    }
    return cell;
  }

  Lines lines_;
  bool is_first_ = true;
};

}  // namespace

std::unique_ptr<FrameReader> open_xyz(const Path& path) {
  return std::make_unique<XyzReader>(path);
}

}  // namespace kernos::io
