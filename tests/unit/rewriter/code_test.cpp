#include "compiler/device/code.hpp"

#include <gtest/gtest.h>

#include "compiler/device/library.hpp"

namespace clvet::compiler {
namespace {

TEST(Code, FillsInPiecesByName) {
  EXPECT_EQ(fill_in("{ $a = $a_b + $a; }", {{"a_b", 7}, {"a", "x"}}), "{ x = 7 + x; }");
  EXPECT_EQ(call_to("f", {"p", 0, true}), "f(p, 0, true)");
}

TEST(Code, LeavesADollarInAPieceAlone) { EXPECT_EQ(fill_in("$a;", {{"a", "$a"}}), "$a;"); }

TEST(Code, RefusesANameWithoutAPiece) { EXPECT_THROW(fill_in("$b", {{"a", 1}}), std::logic_error); }

TEST(Library, HoldsAModuleOnceAndOnlyWhenRequired) {
  DeviceLibrary library;
  EXPECT_EQ(library.text().find("__clv_check_finite"), std::string::npos);
  library.require("non_finite");
  const Code once = library.text();
  EXPECT_NE(once.find("__clv_check_finite"), std::string::npos);
  library.require("non_finite");
  EXPECT_EQ(library.text(), once);
  EXPECT_THROW(library.require("missing"), std::logic_error);
}

}  // namespace
}  // namespace clvet::compiler
