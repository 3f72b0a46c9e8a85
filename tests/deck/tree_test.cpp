#include "kernos/deck/tree.hpp"

#include <gmock/gmock.h>

#include "support.hpp"

namespace kernos {
namespace {

using test::input_error_of;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Trees, GrowAlongPaths) {
  Tree tree;
  tree["domain.cells"] = {4, 5};
  tree["probe.0.name"] = "a";
  tree["probe.1"]["at"] = std::vector{0.5};
  tree["domain"]["flag"] = true;
  EXPECT_EQ(tree.json(),
            R"({"domain":{"cells":[4,5],"flag":true},"probe":[{"name":"a"},{"at":[0.5]}]})");
  EXPECT_THAT(input_error_of([&] { tree["probe.3.name"]; }), HasSubstr("the next is 2"));
  EXPECT_THAT(input_error_of([&] { tree["domain.flag.deeper"]; }), HasSubstr("true is not"));
}

TEST(Trees, GiveEntriesAndSayWhatIsThereInstead) {
  const Tree tree =
      Tree::from_json(R"({"bodies": {"a": 1, "a.b": {"f": [[1, 2.5], [true, 4]], "cd": null}}})");
  EXPECT_EQ(tree.at("bodies.a").number(), 1);
  EXPECT_EQ(tree.at("bodies.a.b.f.0.1").number(), 2.5);
  EXPECT_THAT(tree.at("bodies.a.b.f").numbers(), ElementsAre(1, 2.5, 1, 4));
  EXPECT_TRUE(std::isnan(tree.at("bodies.a.b.cd").number()));
  EXPECT_THAT(input_error_of([&] { tree.at("bodies.c.cd"); }), HasSubstr("there is a, a.b"));
  EXPECT_THAT(input_error_of([&] { tree.at("bodies").number(); }), HasSubstr("is not a number"));
}

TEST(HostArrays, ReadAnyTypeThroughAnyStrides) {
  const auto memory = std::make_shared<std::array<std::int16_t, 6>>(
      std::array<std::int16_t, 6>{0, -1, 2, -3, 4, -5});
  // Transposed, with the rows from last to first.
  const HostArray turned({memory, &memory->at(2)}, {'i', 2}, {3, 2}, {-2, 6});
  EXPECT_THAT(turned.values(), ElementsAre(2, -5, -1, 4, 0, -3));
  std::array<double, 3> middle{};
  turned.read(1, 3, middle.data());
  EXPECT_THAT(middle, ElementsAre(-5, -1, 4));
  EXPECT_THAT(input_error_of([] {
                HostArray(std::vector{1.0F, 2.0F}, {3});
              }),
              HasSubstr("its shape has 3"));
}

}  // namespace
}  // namespace kernos
