#include "common/base/text.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include "cli/formats/markup.hpp"
#include "cli/help/error_codes.hpp"
#include "common/api/names.hpp"
#include "common/formats/stack_view.hpp"
#include "tests/unit/cli/samples.hpp"

namespace clvet {
namespace {

TEST(Text, FindingReadsLikeACompilerMessage) {
  EXPECT_EQ(render_text(model_finding(), false),
            R"(clvet: error[kernel-out-of-bounds]: kernel 'heights' reads 4 bytes past the end of 'points'
  --> <source of program #1>:3:12
   |
 3 |   int4 p = vload4(0, &points[3 * i]);
   |            ^^^^^^^^^^^^^^^^^^^^^^^^^ 16-byte read
   |
   = 'points' (argument 0) is buffer #1: 49152 bytes, room for 12288 int
  launched by  clEnqueueNDRangeKernel  main  app.c:32
  buffer made  clCreateBuffer          make  util.h:74
                                       main  app.c:27
  help: for points packed in threes, use vload3
  more: clvet explain kernel-out-of-bounds
)");
}

TEST(Text, UnderlineStaysBelowItsTextAfterTabsAndWideBytes) {
  FindingRecord finding = model_finding();
  finding.kernel->at = {"k.cl", 3, 9, 4, "\t/*\u00e9*/ a[i] = 0;"};
  EXPECT_NE(render_text(finding, false).find(" 3 |  /*\u00e9*/ a[i] = 0;\n   |        ^^^^\n"), std::string::npos);
}

TEST(Text, PythonStackShowsOnlyTheUsersLines) {
  const std::vector<Frame> stack{{"", "", 0, "/venv/site-packages/pyopencl/_cl.so"},
                                 {"enqueue", "<generated>", 8},
                                 {"launch", "/venv/site-packages/pyopencl/elementwise.py", 20},
                                 {"fill", "/venv/site-packages/pyopencl/array.py", 30},
                                 {"<module>", "/src/model.py", 4},
                                 {"exec_module", "<frozen importlib._bootstrap_external>", 940},
                                 {"main", "/src/app.py", 9}};
  std::vector<std::string> shown;
  for (const Frame& frame : frames_to_show(stack)) shown.push_back(frame.function);
  EXPECT_EQ(shown, (std::vector<std::string>{"<module>", "main"}));
  EXPECT_EQ(frames_to_show(std::span(stack).first(4)).size(), 4);
}

TEST(Text, LongSourceLineIsCutAroundTheMark) {
  const MarkedLine line = marked_line({"k.cl", 1, 5001, 4, std::string(5000, 'x') + "a[i]" + std::string(5000, 'y')});
  EXPECT_EQ(line.marked, "a[i]");
  EXPECT_LT(line.before.size() + line.after.size(), 250);
}

TEST(Text, MarkBeyondTheLineIsEmpty) { EXPECT_EQ(marked_line({"k.cl", 1, UINT32_MAX, UINT32_MAX, "ab"}).marked, ""); }

TEST(Text, PrintableKeepsTextAndSpellsOutTheRest) {
  EXPECT_EQ(printable("gr\u00f6\u00dfe \U0001F600"), "gr\u00f6\u00dfe \U0001F600");
  EXPECT_EQ(printable("\x1b[2J\n"), R"(\x1b[2J\x0a)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)") << "the one-character form of escape and bracket";
  EXPECT_EQ(printable("\xc0\xaf\xed\xa0\x80\xe2\x82"), R"(\xc0\xaf\xed\xa0\x80\xe2\x82)") << "overlong, surrogate, cut";
}

TEST(Text, ClippingFallsBetweenCharacters) { EXPECT_EQ(clipped("a\u00e9b", 2), "a... (3 more bytes)"); }

TEST(Text, MarkupIsEscapedAndKeepsItsLines) {
  EXPECT_EQ(cli::escaped("<a b=\"&\">\r\n\x01"), "&lt;a b=&quot;&amp;&quot;&gt;\n\\x01");
}

TEST(Text, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string_view> ids{"map-leak", "object-leak", "kernel-out-of-bounds"};
  EXPECT_EQ(did_you_mean("map-laek", ids), "; did you mean 'map-leak'?");
  EXPECT_EQ(did_you_mean("out-of-bounds", ids), "; did you mean 'kernel-out-of-bounds'?");
  EXPECT_EQ(did_you_mean("banana", ids), "");
}

TEST(ErrorCodes, AgreeWithTheHeadersAndCoverTheCore) {
  for (const Constant& constant : all_constants()) {
    if (constant.group != "error") continue;
    const auto code = std::ranges::find(cli::all_error_codes(), constant.name, &cli::ErrorCode::name);
    if (code != cli::all_error_codes().end()) {
      EXPECT_EQ(code->value, constant.value) << constant.name;
    } else {
      EXPECT_LE(constant.value, -1000) << constant.name << " has no explanation";
    }
  }
}

}  // namespace
}  // namespace clvet
