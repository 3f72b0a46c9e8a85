// All our calls to chemfiles. Its makers' wheel has libstdc++'s older std::string, so chemfiles.cpp
// may be compiled for that one, and no std::string passes through here. Text comes as views, which
// last until their source changes. Whatever fails throws a std::runtime_error.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace chemfiles {
class Format;
class Frame;
class TextFile;
}  // namespace chemfiles

namespace kernos::io::chem {

using Text = std::string_view;
using Place = std::array<double, 3>;

enum class Packing { none, gzip, xz };

struct Atom {
  Text name, type;
  Text alternate;  // the letter of its location, if it has several
  double mass, charge;
  int residue;  // -1 for none
};

struct Residue {
  Text name;
  std::int64_t id;
  std::vector<std::array<Text, 2>> labels;  // key and value
};

struct Atoms {
  std::vector<Atom> atoms;
  std::vector<Residue> residues;  // in the order of their first atoms
  std::vector<std::array<int, 2>> bonds;
};

class Frame {
 public:
  explicit Frame(const Atoms& atoms = {});

  Atoms atoms() const;
  std::span<Place> positions();
  bool has_positions() const;  // a TRR file's need not

  // The vectors; zeros for none.
  std::array<Place, 3> cell() const;
  void set_cell(const std::array<Place, 3>& vectors);

  // A selection finds these by `[key]`.
  void set_flag(std::size_t atom, Text key, bool value);
  void set_text(std::size_t atom, Text key, Text value);
  std::vector<std::size_t> select(Text selection) const;

 private:
  friend class File;
  std::shared_ptr<chemfiles::Frame> frame_;
};

class File {
 public:
  // A format goes by chemfiles' name for it.
  File(Text path, Text format, Packing packing);

  std::size_t frame_count() const;

  // Without an index, the one that follows. A binary format keeps the frame's atoms, which to make
  // anew would take longer than decoding them.
  void read(std::optional<std::size_t> index, Frame& frame) const;

 private:
  std::shared_ptr<chemfiles::Format> format_;
};

class PackedText {
 public:
  PackedText(Text path, Packing packing);

  bool has_ended() const;
  Text read_line() const;  // without its end

 private:
  std::shared_ptr<chemfiles::TextFile> file_;
};

// Those of this thread's Files since the last call.
void take_warnings(const std::function<void(Text)>& take);

// A crystallographer's CIF has the same ending.
bool is_mmcif(Text path);

// 0 unless it is an element's symbol.
double atomic_weight(Text symbol);

}  // namespace kernos::io::chem
