#include <gmock/gmock.h>

#include "kernos/formats/tables/table.hpp"
#include "support.hpp"

namespace kernos::io {
namespace {

using testing::HasSubstr;

std::vector<double> table_of(std::string_view text, const TableOptions& options = {}) {
  const test::TemporaryFolder folder;
  return read_table(folder.write("p.csv", text), options).points.coordinates;
}

std::string table_error(std::string_view text, const TableOptions& options = {}) {
  return test::input_error_of([&] { table_of(text, options); });
}

TEST(Table, ReadsTheSameHoweverItWasSaved) {
  for (const std::string_view text : {
           "x,y\n1.5,-2\n30,0.25\n",
           "1.5,-2\n30,0.25",
           "\xef\xbb\xbfx,y\r\n1.5,-2\r\n\r\n30,0.25\r\n,\r\n",
           "x,y\r1.5,-2\r30,0.25\r",
           "x;y\n1,5;-2\n30;0,25\n",
           "x\ty\n1,5\t-2\n30\t0,25\n",
           "# x y\n  1.5D0   -2\n +3.0E1\t.25\n",
           "Survey of 2024, site 3\n\nname,Y (m),X (m)\n\"a, \"\"b\"\"\nc\",-2,1.5\nd,0.25,30\n",
           "x,y\nm,m\n\"1,5\",\"-2\"\n\"30\",\"0,25\"\n",
           ",a,b\n0,1.5,\u22122\n1,30,0.25\n",
           "id,mass,x,y,\n1,9,1.5,-2,\n2,NA,30,0.25,\n",
       }) {
    EXPECT_EQ(table_of(text), (std::vector{1.5, -2.0, 30.0, 0.25})) << text;
  }
  EXPECT_EQ(table_of({"\xff\xfe"
                      "1\0\t\0"
                      "2\0",
                      8}),
            (std::vector{1.0, 2.0}));
}

TEST(Table, TakesColumnsByNameOrNumber) {
  EXPECT_EQ(table_of("a,b,c\n1,2,3\n4,5,\n", {{"b", "1"}, false, {}}),
            (std::vector{2.0, 1.0, 5.0, 4.0}));
  EXPECT_THAT(table_error("east,north\n1,2\n", {{"nort"}, false, {}}),
              HasSubstr("did you mean 'north'"));
}

TEST(Table, NamesTheLineOfABadValue) {
  EXPECT_THAT(table_error("x,y\n1,2\n3,NaN\n"), HasSubstr("p.csv:3: column y holds 'NaN'"));
  EXPECT_THAT(table_error("x,y\nNA,NA\n1,2\n"), HasSubstr("p.csv:2:"));
  EXPECT_THAT(table_error("x,y\n1,2\n3\n"), HasSubstr("p.csv:3: column y holds ''"));
  EXPECT_THAT(table_error("x,y\n1,2\n3,1e999\n"), HasSubstr("p.csv:3:"));
  EXPECT_THAT(table_error("x,y\n1,2\n3,4,5\n"), HasSubstr("3 fields"));
  EXPECT_THAT(table_error("x;y\n1,5;2\n3.5;4\n"), HasSubstr("p.csv:3:"));
  EXPECT_THAT(table_error("x,y\n\"1,500\",2\n"), HasSubstr("points.decimal"));
  EXPECT_THAT(table_error("name,x\na,1\nb,2\nTotal,3\n"), HasSubstr("p.csv:4: the row 'Total'"));
  EXPECT_THAT(table_error("x,y\n1,2\n#DIV/0!,4\n"), HasSubstr("p.csv:3:"));
  EXPECT_THAT(table_error(""), HasSubstr("no numbers"));
}

TEST(Table, SkipsIncompleteRowsWhenAsked) {
  EXPECT_EQ(table_of("x,y\n1,NA\n3,4\n,6\n", {{}, true, {}}), (std::vector{3.0, 4.0}));
}

}  // namespace
}  // namespace kernos::io
