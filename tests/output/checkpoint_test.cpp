#include "kernos/output/checkpoint.hpp"

#include "support.hpp"

namespace kernos::io {
namespace {

// Holds each value's number in the whole field, and counts the ones that come back right.
FieldAccess counting_field(const Box& domain, std::int64_t& matches) {
  const auto each = [domain](const Box& box, const auto& visit) {
    visit_cells(box, [&](const Index3& cell) {
      for (int k = 0; k < 3; ++k) {
        visit(3 * box.offset_of(cell) + k, static_cast<double>(3 * domain.offset_of(cell) + k));
      }
    });
  };
  return {"numbers", Element::float64, 3,
          [=](const Box& box, void* target) {
            each(box,
                 [&](std::int64_t at, double value) { static_cast<double*>(target)[at] = value; });
          },
          [=, &matches](const Box& box, const void* source) {
            each(box, [&](std::int64_t at, double value) {
              matches += static_cast<const double*>(source)[at] == value ? 1 : 0;
            });
          }};
}

TEST(Checkpoint, ComesBackWholeFromSeveralSlabs) {
  const test::TemporaryFolder folder;
  const Box domain{{}, {1009, 701, 2}};
  std::int64_t matches = 0;
  write_checkpoint(folder / "c.h5", {"deck = 'é'", "{}"}, {counting_field(domain, matches)},
                   {.cells = domain.high});
  EXPECT_FALSE(std::filesystem::exists(partial_name(folder / "c.h5")));
  EXPECT_EQ(verify_checkpoint(folder / "c.h5").deck, "deck = 'é'");
  load_checkpoint(folder / "c.h5", {counting_field(domain, matches)}, {.cells = domain.high});
  EXPECT_EQ(matches, 3 * domain.size());
}

TEST(Checkpoint, NoFlippedBitComesBackAsData) {
  const test::TemporaryFolder folder;
  const Box domain{{}, {3, 2, 2}};
  std::int64_t matches = 0;
  const std::vector fields{counting_field(domain, matches)};
  write_checkpoint(folder / "c.h5", {"deck", "state"}, fields, {.cells = domain.high});
  std::ifstream file(folder / "c.h5", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});

  int refused = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 5) {
    std::string damaged = bytes;
    damaged[at] ^= 4;
    const Path path = folder.write(std::to_string(at) + ".h5", damaged);
    try {
      const CheckpointHeader header = verify_checkpoint(path);
      // Only padding was hit.
      matches = 0;
      load_checkpoint(path, fields, {.cells = domain.high});
      EXPECT_EQ(header.deck + header.state, "deckstate");
      EXPECT_EQ(matches, 36);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace kernos::io
