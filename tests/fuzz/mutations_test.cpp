// A seeded, quick cousin of the fuzzer.
#include <random>

#include "fuzz/read_any.hpp"
#include "support.hpp"

namespace kernos {
namespace {

std::string mutated(std::string bytes, std::mt19937& dice) {
  const std::array<std::string, 10> pieces{"\n",
                                           " ",
                                           ",",
                                           "-",
                                           "nan",
                                           "1e999",
                                           "\"",
                                           "99999999999",
                                           "\xff\xff\xff\x7f",
                                           std::string(1, '\0')};
  for (auto changes = 1 + dice() % 3; changes > 0 && !bytes.empty(); --changes) {
    const std::size_t at = dice() % bytes.size();
    const std::string& piece = pieces[dice() % pieces.size()];
    switch (dice() % 5) {
      case 0: bytes[at] = static_cast<char>(bytes[at] ^ 1 << dice() % 8); break;
      case 1: bytes.erase(at, 1 + dice() % 9); break;
      case 2: bytes.insert(at, piece); break;
      case 3: bytes.replace(at, piece.size(), piece); break;
      default: bytes.resize(at);
    }
  }
  return bytes;
}

TEST(Readers, GiveFiniteNumbersOrAnInputErrorForAnyDamage) {
  const test::TemporaryFolder folder;
  for (const auto& seed : std::filesystem::directory_iterator(KERNOS_TEST_DATA "/fuzz/seeds")) {
    SCOPED_TRACE(seed.path());
    ASSERT_NO_THROW(test::read_any(seed.path()));
    std::ifstream file(seed.path(), std::ios::binary);
    const std::string whole(std::istreambuf_iterator<char>(file), {});
    int refused = 0;
    for (unsigned number = 0; number < 400; ++number) {
      std::mt19937 dice(number);
      try {
        for (const double value :
             test::read_any(folder.write(seed.path().filename(), mutated(whole, dice))))
          ASSERT_TRUE(std::isfinite(value)) << "mutation " << number;
      } catch (const InputError&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100);
  }
}

}  // namespace
}  // namespace kernos
