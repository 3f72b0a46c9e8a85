// XYZ, and extended XYZ with its cell and columns in the comment line, where i-PI has a cell too.
#include <map>
#include <span>
#include <utility>

#include "kernos/formats/cut_number.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

struct CommentValue {
  std::vector<std::string> words;
  bool is_enclosed;  // in quotes or brackets
};
using Comment = std::map<std::string, CommentValue>;

// Takes a word, or all that quotes or brackets hold, off the front.
std::string_view take_token(std::string_view& rest) {
  std::size_t end = std::min(rest.find_first_of(" \t=", 1), rest.size());
  if (rest.starts_with('"') || rest.starts_with('\'')) {
    std::size_t close = 1;
    while (close < rest.size() && rest[close] != rest[0]) close += rest[close] == '\\' ? 2 : 1;
    if (close < rest.size()) end = close + 1;
  } else if (rest.starts_with('[') || rest.starts_with('{')) {
    end = 0;
    for (int depth = 0; end < rest.size() && (end == 0 || depth > 0); ++end)
      depth += (rest[end] == '[' || rest[end] == '{' ? 1 : 0) -
               (rest[end] == ']' || rest[end] == '}' ? 1 : 0);
  }
  const std::string_view token = rest.substr(0, end);
  rest = trim(rest.substr(end));
  return token;
}

std::vector<std::string> words_in(std::string_view token) {
  std::string text(token);
  std::ranges::replace_if(
      text,
      [](char letter) {
        return std::string_view("\"'[]{},:").find(letter) != std::string_view::npos;
      },
      ' ');
  std::vector<std::string_view> words;
  split_words(text, words);
  return {words.begin(), words.end()};
}

// The `key=value` pairs, in lower case. Free text between them is passed over.
Comment parse_comment(std::string_view line) {
  const std::string text = lower_case(trim(line));
  Comment pairs;
  for (std::string_view rest = text; !rest.empty();) {
    const std::vector<std::string> key = words_in(take_token(rest));
    if (!rest.starts_with('=')) continue;
    rest = trim(rest.substr(1));
    const bool is_enclosed = rest.find_first_of("\"'[{") == 0;
    const std::string_view value = take_token(rest);
    if (key.size() == 1) pairs.emplace(key[0], CommentValue{words_in(value), is_enclosed});
  }
  return pairs;
}

class XyzReader final : public TextFrameReader {
 public:
  using TextFrameReader::TextFrameReader;

 private:
  std::optional<Frame> read(bool decodes) override {
    if (!lines_.next_filled()) return std::nullopt;
    const std::int64_t atoms =
        lines_.announce(lines_.words().size() > 2 ? "" : lines_.words()[0],
                        std::exchange(is_first_, false) ? "name a bare table of points .txt or .csv"
                                                        : "check the count of the frame before");
    const std::string_view title = lines_.next() ? lines_.text() : "";
    const Comment comment = parse_comment(title);
    Frame frame{{}, title.starts_with("# CELL") ? read_ipi_cell() : read_cell(comment)};
    const Columns columns = read_columns(comment);
    for (std::int64_t atom = 0; atom < atoms; ++atom) {
      lines_.next_atom(atom);
      if (!decodes) continue;
      const std::vector<std::string_view>& words = lines_.words();
      if (words.size() < columns.count) lines_.refuse_atom(atom, "an element and x y z");
      for (std::size_t k = columns.position; k < columns.position + 3; ++k)
        frame.points.coordinates.push_back(lines_.finite_number(words[k]));
      if (columns.species) frame.species.add(words[*columns.species]);
      last_.add(words[columns.position + 2]);
      if (last_.is_short()) lines_.doubt_if_last(words[columns.position + 2]);
    }
    read_trailer(frame, columns);
    return frame;
  }

  struct Columns {
    std::optional<std::size_t> species;
    std::size_t position;
    std::size_t count;  // up to the last of those
  };

  // Programs add notes after the atoms, and ASE the cell's vectors. A line that could be a count or
  // an atom is left for the next frame, which then tells if the count was too low.
  void read_trailer(Frame& frame, const Columns& columns) {
    while (lines_.next_filled()) {
      const std::vector<std::string_view>& words = lines_.words();
      const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
      const bool is_atom =
          words.size() >= columns.count &&
          std::ranges::all_of(std::span(words).subspan(columns.position, 3), is_number);
      if (words.size() == 4 && words[0].size() == 4 && words[0] >= "VEC1" && words[0] <= "VEC3") {
        Cell& cell = frame.cell ? *frame.cell : frame.cell.emplace(Cell{{}, {}});
        const int axis = words[0][3] - '1';
        cell.periodic[axis] = true;
        for (int k = 0; k < 3; ++k)
          cell.vectors[axis][k] = lines_.finite_number(words[k + 1], "vector's entry");
      } else if (is_atom || (words.size() <= 2 && is_number(words[0]))) {
        return lines_.put_back();
      }
    }
  }

  // Properties=name:type:count:...
  Columns read_columns(const Comment& comment) const {
    const auto given = comment.find("properties");
    if (given == comment.end() || given->second.words.size() < 3) return {0, 1, 4};
    const std::vector<std::string>& words = given->second.words;
    std::optional<std::size_t> position;
    std::optional<std::size_t> species;
    double column = 0;
    for (std::size_t k = 0; k + 2 < words.size() && column >= 0 && column < 1e6; k += 3) {
      const std::string& name = words[k];
      if (name == "pos") position = static_cast<std::size_t>(column);
      if (name == "species" || (!species && (name == "z" || name == "type" || name == "element")))
        species = static_cast<std::size_t>(column);
      column += parse_number(words[k + 2]).value_or(0);
    }
    if (!position) lines_.refuse("Properties has no 'pos'");
    return {species, *position, std::max(*position + 3, species.value_or(0) + 1)};
  }

  // As in "# CELL(abcABC): 9 9 9 90 90 90 positions{angstrom} cell{atomic_unit}".
  std::optional<Cell> read_ipi_cell() {
    const std::vector<std::string_view>& words = lines_.words();
    if (words.size() < 8 || words[1].find("abcABC") == std::string_view::npos) {
      lines_.doubt("this form of cell is not read; give points.box");
      return std::nullopt;
    }
    const auto angstroms_in = [&](const std::string& quantity) {
      const std::string_view line = lines_.text();
      const std::size_t at = line.find(quantity);
      const std::string_view unit =
          at == std::string_view::npos ? "" : line.substr(at + quantity.size());
      if (unit.starts_with("angstrom")) return 1.0;
      if (unit.starts_with("nanometer")) return 10.0;
      if (!unit.empty() && !unit.starts_with("atomic_unit") && !unit.starts_with('}'))
        lines_.refuse("i-PI's units are read as angstrom, nanometer or atomic_unit only");
      return 0.529177210903;
    };
    // The positions go by several names, such as x_centroid.
    const double scale =
        angstroms_in("cell{") /
        angstroms_in(lines_.text().find("centroid{") != std::string_view::npos ? "centroid{"
                                                                               : "positions{");
    Vector3 lengths{};
    Vector3 angles{};
    for (int k = 0; k < 3; ++k) {
      lengths[k] = scale * lines_.finite_number(words[2 + k], "cell length");
      angles[k] = lines_.finite_number(words[5 + k], "cell angle");
    }
    return cell_from_angles(lengths, angles);
  }

  std::optional<Cell> read_cell(const Comment& comment) const {
    const auto lattice = comment.find("lattice");
    if (lattice == comment.end()) return std::nullopt;
    const auto& [numbers, is_enclosed] = lattice->second;
    // Such as "lattice = 5.43 A" or lattice="fcc", in a plain comment.
    const bool is_list =
        is_enclosed && numbers.size() > 1 && parse_number(numbers[0]) && parse_number(numbers[1]);
    if (numbers.size() != 9 && !is_list && !comment.contains("properties") &&
        !comment.contains("pbc"))
      return std::nullopt;
    if (numbers.size() != 9) lines_.refuse("Lattice needs nine numbers in quotes");
    Cell cell;
    for (int k = 0; k < 9; ++k)
      cell.vectors[k / 3][k % 3] = lines_.finite_number(numbers[k], "Lattice entry");
    if (!comment.contains("pbc")) return cell;
    const std::vector<std::string>& flags = comment.at("pbc").words;
    for (std::size_t k = 0; k < 3; ++k) {
      const char flag = flags.size() == 3 ? flags[k][0] : '?';
      if (std::string_view("tf01").find(flag) == std::string_view::npos)
        lines_.refuse("pbc needs three of T and F in quotes");
      cell.periodic[k] = flag == 't' || flag == '1';
    }
    return cell;
  }

  bool is_first_ = true;
  LastNumber last_;
};

}  // namespace

std::unique_ptr<FrameReader> open_xyz(const Path& path) {
  return std::make_unique<XyzReader>(path);
}

}  // namespace kernos::io
