// The code that reports and skips a bad access costs a tight loop its registers. So a loop that only reads is written
// twice: a quick copy, which gives up at the first doubt, and a careful one that then starts from the beginning.
#include <fmt/format.h>

#include "compiler/rewrite/function_rewriter.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxSitesInQuickLoop = 16;

}  // namespace

FunctionRewriter::Rewritten FunctionRewriter::rewrite_loop(const clang::Stmt& statement) {
  if (plan_.source.has_shadows || plan_.source.looks_up_pointers || votes()) return std::nullopt;
  const std::optional<ReadingLoop> loop = reading_loop_at(&statement, plan_.catalog);
  // A hint such as "#pragma unroll" must stay in front of a loop.
  if (!loop || llvm::isa<clang::AttributedStmt>(parents_.getParent(&statement))) return std::nullopt;
  const size_t checked = llvm::count_if(loop->sites, [&](uint32_t site) { return plan_.checks_bounds(site); });
  if (checked == 0 || checked > kMaxSitesInQuickLoop) return std::nullopt;

  std::string code = loop->start ? render_statement(*loop->start) : "";
  std::string restore;
  const auto save = [&](const std::string& name) {
    const std::string saved = fresh("was");
    code += fmt::format("__typeof__({0}) {1} = {0};\n", name, saved);
    restore += fmt::format("{} = {};\n", name, saved);
  };
  for (const clang::VarDecl* variable : loop->changed) {
    save(variable->getNameAsString());
    if (is_traced(*variable)) save(holder(variable));
  }

  const std::string careful = fresh("careful");
  quick_ = {&*loop, careful};
  code += quick_copy(*loop);
  quick_.reset();
  const std::string condition = loop->condition ? render(loop->condition) : "";
  return fmt::format("{{\n{0}goto {1};\n{2}: ;\n{3}{4}{1}: ;\n}}\n", code, fresh("done"), careful, restore,
                     render_rounds(*loop, condition));
}

std::string FunctionRewriter::render_rounds(const ReadingLoop& loop, const std::string& condition) {
  const std::string increment = loop.increment ? render(loop.increment) : "";
  return fmt::format("for (; {}; {}) {}\n", condition, increment, render_statement(*loop.body));
}

// Elements that the counter picks are checked once, for all rounds.
std::string FunctionRewriter::quick_copy(const ReadingLoop& loop) {
  if (loop.counted_sites.empty()) return render_rounds(loop, loop.condition ? render(loop.condition) : "");
  const Counter& counter = *loop.counter;
  const std::string name = counter.variable->getNameAsString();
  const std::string bound = fresh("n");
  std::string code = fmt::format("{} {} = {};\n", value_type(*counter.bound), bound, render(counter.bound));
  if (counter.step)
    code += fmt::format("if (({0}) <= 0 || ({0}) > INT_MAX) goto {1};\n", render(counter.step), quick_->way_out);
  // An unsigned counter may wrap around.
  const std::string lowest = counter.variable->getType()->isSignedIntegerType() ? name : "0";
  for (const uint32_t number : loop.counted_sites) {
    if (!plan_.checks_bounds(number)) continue;
    const AccessSite& site = plan_.site(number);
    const clang::Expr* pointer =
        llvm::cast<clang::ArraySubscriptExpr>(plan_.catalog.site(number).expression)->getBase();
    code += fmt::format("if (__clv_unlikely(!__clv_allows_elements({}, __clv_address({}), {}, {}, {}, {}))) goto {};\n",
                        object_of(pointer), source_.text(pointer), lowest, bound, site.width,
                        plan_.checks_alignment ? site.alignment : 1, quick_->way_out);
  }
  return code + render_rounds(loop, name + " < " + bound);
}

}  // namespace clvet::compiler
