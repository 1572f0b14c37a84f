// A function that votes is run in rounds. In each, every work-item goes on to its next barrier, or to the end, and
// the group then compares places at one barrier that all of them reach:
//
//   round:     if the group agreed on a call that waits, make that call
//   dispatch:  jump to the place; run until the next meeting
//   meet:      vote, and unless the function has ended go to round
//
// PoCL's compiler crashes on a loop with two entries, or on a barrier with several ways back to it. So the user's own
// loops go round through `dispatch`, and the place is volatile, which keeps the optimiser from short-cutting that.
#include <fmt/format.h>

#include <utility>

#include "compiler/rewrite/function_rewriter.hpp"

namespace clvet::compiler {
namespace {

// Places where the group meets are slots. The others are numbered from here.
constexpr uint32_t kFirstDetour = 0x800000;

std::string jumps_to(const std::vector<uint32_t>& places, const char* selector) {
  std::string cases;
  for (const uint32_t place : places) cases += fmt::format("case {0}: goto __clv_resume{0};\n", place);
  return places.empty() ? "" : fmt::format("switch ({}) {{\n{}}}\n", selector, cases);
}

std::string leave_for(const char* label, uint32_t place) {
  return fmt::format("__clv_place = {0}; goto {1}; __clv_resume{0}: ;\n", place, label);
}

const clang::Expr* condition_of(const clang::Stmt& statement) {
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(&statement)) return branch->getCond();
  const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&statement);
  return choice ? choice->getCond() : nullptr;
}

}  // namespace

std::string FunctionRewriter::start_of_round() const {
  return "volatile uint __clv_place = __CLV_FUNCTION_END;\nuint __clv_agreed = __clv_place;\n__clv_round:\n" +
         jumps_to(waiting_calls_, "__clv_agreed") + "__clv_place = __clv_agreed;\n__clv_dispatch: ;\n" +
         jumps_to(places_, "__clv_place");
}

// When the vote fails, the whole group leaves the function, where natively it might wait for ever.
std::string FunctionRewriter::end_of_round() const {
  const std::string code =
      "__clv_place = __CLV_FUNCTION_END;\n__clv_meet:\n__clv_agreed = __clv_vote(__clv, __clv_place);\n"
      "if (__clv_agreed != __CLV_FUNCTION_END) goto __clv_round;\n";
  return function_.getReturnType()->isVoidType() ? code : code + "return __clv_result;\n";
}

std::string FunctionRewriter::detour() {
  return leave_for("__clv_dispatch", places_.emplace_back(kFirstDetour + places_.size()));
}

std::string FunctionRewriter::rewrite_turn(const clang::Stmt& statement) {
  const std::string start = detour();
  const clang::Stmt* outer = std::exchange(turn_, &statement);
  const std::string code = render_statement(statement);
  turn_ = outer;
  return "{ " + start + code + "}\n";
}

std::string FunctionRewriter::rewrite_meeting(const clang::Stmt& statement, const clang::CallExpr& call) {
  const uint32_t slot = plan_.slot_of(call, context_);
  std::string code = leave_for("__clv_meet", slot);
  // The vote is a barrier already.
  if (&statement == &call && is_barrier(call)) {
    places_.push_back(slot);
    return fmt::format("{{ {}{}; }}\n", code, plan_.source.tracks_races ? tick(call) : "");
  }
  waiting_calls_.push_back(slot);
  const clang::Stmt* outer = std::exchange(meeting_, &statement);
  if (const clang::Expr* condition = condition_of(statement)) {
    const std::string held = fresh("v");
    code += fmt::format("{} {} = {};\n", value_type(*condition), held, render(condition));
    code += detour();
    std::vector<Replacement> replacements{{source_.range_of(condition), held}};
    for (const clang::Stmt* child : statement.children()) {
      if (child && child != condition) collect(child, replacements);
    }
    code += source_.text(source_.range_of_statement(&statement), std::move(replacements));
  } else {
    code += render_statement(statement);
    code += detour();
  }
  meeting_ = outer;
  return llvm::isa<clang::DeclStmt>(statement) ? code : "{ " + code + "}\n";
}

}  // namespace clvet::compiler
