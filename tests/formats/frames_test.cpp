#include <gmock/gmock.h>

#include "kernos/formats/points/reader.hpp"
#include "support.hpp"

namespace kernos::io {
namespace {

using test::all_close;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Frame> frames_of(const std::string& name, std::string_view text) {
  const test::TemporaryFolder folder;
  const auto reader = open_frames(folder.write(name, text));
  std::vector<Frame> frames;
  while (auto frame = reader->next()) frames.push_back(*frame);
  return frames;
}

std::string error_in(const std::string& name, std::string_view text) {
  return test::input_error_of([&] { frames_of(name, text); });
}

std::vector<double> vectors_of(const Frame& frame) {
  std::vector<double> numbers;
  for (const Vector3& vector : frame.cell.value().vectors)
    numbers.insert(numbers.end(), vector.begin(), vector.end());
  return numbers;
}

TEST(Xyz, ReadsFramesOfDifferentSizesAndColumns) {
  const auto frames = frames_of(
      "p.XYZ",
      "\xef\xbb\xbf"
      "2\r\nsuperlattice=no\r\nO 1 2 3\r\nH\t4\t5\t6D0\t7\r\n0\nempty\n1\n"
      "pbc=\"T F T\" Lattice = \"1 0 0 2 3 0 4 5 6\" Properties=id:I:1:pos:R:3:species:S:1\n"
      "9 7 8 9 Na\n\n");
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_THAT(frames[0].points.coordinates, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(frames[0].species.names, ElementsAre("O", "H"));
  EXPECT_FALSE(frames[0].cell);
  EXPECT_EQ(frames[1].points.size(), 0);
  EXPECT_THAT(frames[2].points.coordinates, ElementsAre(7, 8, 9));
  EXPECT_THAT(frames[2].species.names, ElementsAre("Na"));
  EXPECT_THAT(vectors_of(frames[2]), ElementsAre(1, 0, 0, 2, 3, 0, 4, 5, 6));
  EXPECT_THAT(frames[2].cell.value().periodic, ElementsAre(true, false, true));
}

TEST(Xyz, ReadsAcrossTheEndsOfItsBuffer) {
  std::string text = "200000\n\n";
  for (int k = 0; k < 200'000; ++k)
    text.append("C 0.5 0.25 ").append(std::to_string(k)).append("\n");
  const Points points = frames_of("p.xyz", text).at(0).points;
  for (int k = 0; k < 200'000; ++k) ASSERT_EQ(points.at(k, 0) + points.at(k, 2), k + 0.5);
}

TEST(Xyz, NamesTheLineOfAFault) {
  const auto error = [](std::string_view text) { return error_in("p.xyz", text); };
  EXPECT_THAT(error("1000000000000\n\nO 1 2 3\n"), HasSubstr("p.xyz:1: announces 1000000000000"));
  EXPECT_THAT(error("3\n\nO 1 2 3\n"), HasSubstr("p.xyz:3: the file ends after 1 of"));
  EXPECT_THAT(error("1\n\nO 1 2 3\nO 4 5 6\n"),
              HasSubstr("p.xyz:4: expected a frame's atom count"));
  EXPECT_THAT(error("2\n\nO 1 2 3\n2\n\n"), HasSubstr("p.xyz:4: expected an element"));
  EXPECT_THAT(error("1\n\nO 1 nan 3\n"), HasSubstr("p.xyz:3: the coordinate 'nan'"));
  EXPECT_THAT(error("1\nLattice=\"1 2 3\"\nO 1 2 3\n"), HasSubstr("p.xyz:2: Lattice needs nine"));
  EXPECT_THAT(error(std::string(3 << 20, '7')), HasSubstr("p.xyz:1: the line is longer"));
}

const std::string pdb_atoms =
    "ATOM      1  CA  ALA A   1    -100.500-200.250   3.000  1.00  0.00           C\n"
    "HETATM99999 NA    NA A   2       4.000   5.000   6.000\n";

TEST(Pdb, ReadsModelsAndTheirCells) {
  const auto frames = frames_of(
      "p.pdb",
      "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1\nMODEL        1\n" + pdb_atoms +
          "ENDMDL\nCRYST1   10.000   20.000   30.000  90.00  90.00  60.00\nMODEL        2\n" +
          pdb_atoms + "ENDMDL\nEND\n");
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_FALSE(frames[0].cell);
  EXPECT_THAT(frames[1].points.coordinates, ElementsAre(-100.5, -200.25, 3, 4, 5, 6));
  EXPECT_THAT(frames[1].species.names, ElementsAre("C", "NA"));
  EXPECT_TRUE(
      all_close(vectors_of(frames[1]), {10, 0, 0, 10, std::sqrt(300.0), 0, 0, 0, 30}, 1e-14));
}

TEST(Pdb, NamesTheLineOfAFault) {
  EXPECT_THAT(error_in("p.pdb", "MODEL 1\n" + pdb_atoms),
              HasSubstr("p.pdb:3: the file ends inside"));
  EXPECT_THAT(error_in("p.pdb", pdb_atoms.substr(0, 50)),
              HasSubstr("p.pdb:1: the atom is cut short"));
}

const std::string gro_atom = "    1SOL     OW    1-100.12345   2.00000   3.00000  0.1  0.2  0.3\n";

TEST(Gro, ReadsAnyPrecisionAndATiltedBox) {
  const auto frames = frames_of(
      "p.gro", "t=0\n 1\n" + gro_atom + " 1 2 3 0 0 4 0 5 6\n\n1\n" + gro_atom + "0 0 0\n\n");
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_THAT(frames[0].points.coordinates, ElementsAre(-100.12345, 2, 3));
  EXPECT_THAT(frames[0].species.names, ElementsAre("O"));
  EXPECT_THAT(vectors_of(frames[0]), ElementsAre(1, 0, 0, 4, 2, 0, 5, 6, 3));
  EXPECT_FALSE(frames[1].cell);
}

TEST(Gro, NamesTheLineOfAFault) {
  EXPECT_THAT(error_in("p.gro", "t\n1\n" + gro_atom + gro_atom),
              HasSubstr("p.gro:4: expected a box"));
  EXPECT_THAT(error_in("p.gro", "t\n2\n" + gro_atom + "1 2 3\n"),
              HasSubstr("p.gro:4: expected names"));
  EXPECT_THAT(error_in("p.gro", "t\n1\n" + gro_atom), HasSubstr("p.gro:3: the file ends before"));
}

const std::string dump_start = "ITEM: UNITS\nlj\nITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\n";

TEST(Lammps, ReadsScaledAtomsInTheOrderOfTheirIds) {
  const std::string atoms = "ITEM: ATOMS zs type id xs ys\n1 5 9 0 0\n0 3 4 0.5 1\n";
  const auto frames = frames_of(
      "dump.melt", dump_start + "ITEM: BOX BOUNDS xy xz yz pp pp fm\n0 13 -1\n2 23 2\n3 33 1\n" +
                       atoms + dump_start +
                       "ITEM: BOX BOUNDS abc origin pp pp fm\n10 0 0 1\n-1 20 0 2\n2 1 30 3\n" +
                       atoms);
  ASSERT_EQ(frames.size(), 2U);
  for (const Frame& frame : frames) {
    EXPECT_THAT(vectors_of(frame), ElementsAre(10, 0, 0, -1, 20, 0, 2, 1, 30));
    EXPECT_THAT(frame.cell.value().periodic, ElementsAre(true, true, false));
    EXPECT_THAT(frame.points.coordinates, ElementsAre(5, 22, 3, 3, 3, 33));
    EXPECT_EQ(frame.species.names[frame.species.of_points[0]], "3");
  }
}

TEST(Lammps, NamesTheLineOfAFault) {
  const std::string start = dump_start + "ITEM: BOX BOUNDS pp pp pp\n0 1\n0 1\n0 1\nITEM: ATOMS ";
  const auto error = [&](const char* rest) { return error_in("p.dump", start + rest); };
  EXPECT_THAT(error("xu yu zu\n1 2 3\n"), HasSubstr("p.dump:12: the file ends after 1 of the 2"));
  EXPECT_THAT(error("x y z\n1 2 3\n1 2\n"), HasSubstr("p.dump:13: expected 3 values"));
  EXPECT_THAT(error("x y z\n1 2 3\n1 2 3\n1 2 3\n"), HasSubstr("p.dump:14: expected 'ITEM:'"));
  EXPECT_THAT(error("x y z\n1 2 3\n1 2 inf\n"), HasSubstr("p.dump:13: the coordinate 'inf'"));
  EXPECT_THAT(error("id vx vy vz\n"), HasSubstr("p.dump:11: the columns hold no positions"));
  EXPECT_THAT(error_in("p.dump", dump_start), HasSubstr("p.dump:6: the file ends inside"));
}

}  // namespace
}  // namespace kernos::io
