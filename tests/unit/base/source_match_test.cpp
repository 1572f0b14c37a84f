#include "common/base/source_match.hpp"

#include <gtest/gtest.h>

namespace clvet {
namespace {

constexpr std::string_view kSource =
    "kernel void scale(global float *a, int n) {\n"
    "  a[get_global_id(0)] *= n;\n"
    "}\n";

std::string found_in(std::string_view file, bool is_python = false) {
  const std::optional<SourceMatch> match = SourcePlace(kSource, 2, 3).find_in(file, is_python);
  return match ? std::to_string(match->line) + ":" + std::to_string(match->column) : "nowhere";
}

TEST(SourceMatch, FindsAFileThatIsPartOfTheSource) {
  EXPECT_EQ(found_in("// Scales.\n\n" + std::string(kSource)), "4:3");
}

TEST(SourceMatch, ReadsAFileFromWindowsLikeACleanOne) {
  EXPECT_EQ(found_in("\xEF\xBB\xBFkernel void scale(global float *a, int n) {\r\n  a[get_global_id(0)] *= n;\r\n}\r\n"),
            "2:3");
}

TEST(SourceMatch, FindsStringLiteralsOfC) {
  EXPECT_EQ(found_in("const char *source =\n"
                     "  \"kernel void scale(global float *a, int n) {\\n\"\n"
                     "  \"  a[get_global_id(0)] *= n;\\n\"\n"
                     "  \"}\\n\";\n"),
            "3:6");
}

TEST(SourceMatch, FindsAnIndentedStringOfPython) {
  EXPECT_EQ(found_in("SOURCE = \"\"\"\n    kernel void scale(global float *a, int n) {\n      a[get_global_id(0)] *= "
                     "n;\n    }\n\"\"\"",
                     true),
            "3:7");
}

TEST(SourceMatch, RefusesAFileThatWasEdited) {
  EXPECT_EQ(found_in("kernel void scale(global float *a, int n) {\n  a[get_global_id(1)] *= n;\n}\n"), "nowhere");
}

TEST(SourceMatch, RefusesToChooseBetweenTwoCopies) {
  EXPECT_EQ(found_in(std::string(kSource) + std::string(kSource)), "nowhere");
}

}  // namespace
}  // namespace clvet
