// GROMACS: a title, the count, atoms in fixed columns, and the box.
#include <cmath>

#include "kernos/formats/cut_number.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/elements.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

class GroReader final : public TextFrameReader {
 public:
  using TextFrameReader::TextFrameReader;

 private:
  std::optional<Frame> read(bool decodes) override {
    if (!lines_.next()) return std::nullopt;
    const bool has_title = !trim(lines_.text()).empty();
    if (!lines_.next_filled()) {
      if (has_title) lines_.refuse("the file ends after a frame's title");
      return std::nullopt;
    }
    const std::int64_t atoms =
        lines_.announce(trim(lines_.text()), "check the count of the frame before");
    Frame frame;
    std::size_t width = 0;
    for (std::int64_t atom = 0; atom < atoms; ++atom) {
      lines_.next_atom(atom);
      if (!decodes) continue;
      const std::string_view line = lines_.text();
      // The decimal points tell the precision, and so the columns' width.
      if (const std::size_t first = line.find('.', 20); atom == 0)
        width = std::min<std::size_t>(line.find('.', first + 1) - first, 40);
      const bool is_box = line.substr(0, 5).find('.') != std::string_view::npos;
      if (is_box || line.size() < 20 + 3 * width) lines_.refuse_atom(atom, "names and x y z");
      for (std::size_t k = 0; k < 3; ++k)
        frame.points.coordinates.push_back(
            lines_.finite_number(lines_.columns(20 + k * width, width)));
      const std::string element = guess_element(lines_.columns(10, 5), lines_.columns(5, 5));
      frame.species.add(element);
      if (names_atoms_) name_atom(element, frame.topology);
    }
    frame.cell = read_box();
    return frame;
  }

  void name_atom(const std::string& element, Topology& topology) const {
    const double id = parse_number(lines_.columns(0, 5)).value_or(0);
    topology.add_in_order({std::string(lines_.columns(10, 5)), element, element},
                          {std::string(lines_.columns(5, 5)), std::llround(id)});
  }

  std::optional<Cell> read_box() {
    if (!lines_.next()) lines_.refuse("the file ends before the frame's box");
    std::vector<std::string_view> words = lines_.words();
    const std::string_view line = lines_.text();
    // Long lengths fill their columns, and leave no blank between them.
    if (const auto count = static_cast<std::size_t>(std::ranges::count(line, '.'));
        count > words.size() && count > 1) {
      const std::size_t width = line.find('.', line.find('.') + 1) - line.find('.');
      words.clear();
      for (std::size_t k = 0; k < count; ++k) words.push_back(lines_.columns(k * width, width));
    }
    if ((words.size() != 3 && words.size() != 9) || !parse_number(words[0]))
      lines_.refuse("expected a box of three or nine numbers; check the frame's atom count");
    constexpr std::array places{0, 4, 8, 1, 2, 3, 5, 6, 7};
    Cell cell;
    for (std::size_t k = 0; k < words.size(); ++k)
      cell.vectors[places[k] / 3][places[k] % 3] = lines_.finite_number(words[k], "box entry");
    LastNumber last;
    for (const std::string_view word : words) last.add(word);
    if (last.is_short()) lines_.doubt_if_last(words.back());
    for (int k = 0; k < 3; ++k) cell.periodic[k] = cell.vectors[k] != Vector3{};
    return cell.periodic == std::array<bool, 3>{} ? std::nullopt : std::optional(cell);
  }
};

}  // namespace

std::unique_ptr<FrameReader> open_gro(const Path& path) {
  return std::make_unique<GroReader>(path);
}

}  // namespace kernos::io
