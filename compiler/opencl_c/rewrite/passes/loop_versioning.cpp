// The code that reports and skips a bad access costs a tight loop its registers. So a loop that only reads is written
// twice. The fast version has no such code, and at its first failed check the slow version starts from the beginning.
#include "compiler/opencl_c/analysis/read_only_loop.hpp"
#include "compiler/opencl_c/rewrite/passes/bounds.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxSitesInVersionedLoop = 16;

class LoopVersioning : public Pass {
 public:
  using Pass::Pass;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const std::optional<ReadOnlyLoop> loop = loop_to_version(node);
    if (!loop) return std::nullopt;

    const Code start = loop->start ? rewriter_.render_statement(*loop->start) : "";
    Code save;
    Code restore;
    for (const Code& variable : changed_variables(*loop)) {
      const Code saved = rewriter_.fresh_name("saved");
      save += declaration("__typeof__(" + variable + ")", saved, variable) + "\n";
      restore += fill_in("$variable = $saved;\n", {{"variable", variable}, {"saved", saved}});
    }

    const Code slow_label = rewriter_.fresh_name("slow");
    fast_ = {&*loop, slow_label};
    const Code fast_version = render_fast_version(*loop, slow_label);
    fast_.reset();
    return rewriter_.replace_statement(node, fill_in("{\n$start$save$fast_version goto $done;\n"
                                                     "$slow: ;\n$restore$slow_version"
                                                     "$done: ;\n}\n",
                                                     {{"start", start},
                                                      {"save", save},
                                                      {"fast_version", fast_version},
                                                      {"slow", slow_label},
                                                      {"restore", restore},
                                                      {"slow_version", render_loop(*loop, render_condition(*loop))},
                                                      {"done", rewriter_.fresh_name("done")}}));
  }

  void prepare(MemoryAccess& access) override {
    if (fast_) access.is_outlined = false;
  }

  std::optional<Code> condition(const MemoryAccess& access) override {
    if (!fast_ || !plan_.checks_bounds(access.site)) return std::nullopt;
    if (fast_->loop->counted_sites.count(access.site) != 0) return "true";
    return statement_expression(
        leave_unless(call_to("__clv_allows", {bounds_arguments(plan_, access)}), fast_->slow_label), "true");
  }

 private:
  struct FastVersion {
    const ReadOnlyLoop* loop = nullptr;
    Code slow_label;
  };

  std::optional<ReadOnlyLoop> loop_to_version(const clang::Stmt& node) const {
    if (plan_.state_machines.contains(&rewriter_.function())) return std::nullopt;
    std::optional<ReadOnlyLoop> loop = read_only_loop_at(&node, plan_.catalog);
    // A hint such as "#pragma unroll" must stay in front of a loop.
    if (!loop || llvm::isa<clang::AttributedStmt>(rewriter_.parents().getParent(&node))) return std::nullopt;
    const size_t checked = llvm::count_if(loop->sites, [&](uint32_t site) { return plan_.checks_bounds(site); });
    if (checked == 0 || checked > kMaxSitesInVersionedLoop) return std::nullopt;
    return loop;
  }

  std::vector<Code> changed_variables(const ReadOnlyLoop& loop) {
    std::vector<Code> names;
    for (const clang::VarDecl* variable : loop.changed) {
      names.push_back(variable->getNameAsString());
      if (provenance_.is_traced(*variable)) names.push_back(provenance_.object_variable(*variable));
    }
    return names;
  }

  static Code leave_unless(const Code& check, const Code& label) {
    return fill_in("if (__clv_unlikely(!$check)) goto $label; ", {{"check", check}, {"label", label}});
  }

  Code render_condition(const ReadOnlyLoop& loop) { return loop.condition ? rewriter_.render(loop.condition) : ""; }

  Code render_loop(const ReadOnlyLoop& loop, const Code& condition) {
    return fill_in("for (; $condition; $increment) $body\n",
                   {{"condition", condition},
                    {"increment", loop.increment ? rewriter_.render(loop.increment) : ""},
                    {"body", rewriter_.render_statement(*loop.body)}});
  }

  // The checks of the elements that the counter picks are hoisted: one covers all iterations.
  Code render_fast_version(const ReadOnlyLoop& loop, const Code& slow_label) {
    if (loop.counted_sites.empty()) return render_loop(loop, render_condition(loop));
    const Counter& counter = *loop.counter;
    const Code name = counter.variable->getNameAsString();
    const Code bound = rewriter_.fresh_name("n");
    Code code = declaration(rewriter_.value_type(*counter.bound), bound, rewriter_.render(counter.bound)) + "\n";
    if (counter.step) {
      code += fill_in("if (($step) <= 0 || ($step) > INT_MAX) goto $slow;\n",
                      {{"step", rewriter_.render(counter.step)}, {"slow", slow_label}});
    }
    // An unsigned counter may wrap around.
    const Code lowest = counter.variable->getType()->isSignedIntegerType() ? name : "0";
    for (const uint32_t site : loop.counted_sites) {
      if (!plan_.checks_bounds(site)) continue;
      const clang::Expr* array = llvm::cast<clang::ArraySubscriptExpr>(plan_.catalog.site(site).expression)->getBase();
      const Code check =
          call_to("__clv_allows_elements",
                  {provenance_.object_of(array), call_to("__clv_address", {rewriter_.source().text(array)}), lowest,
                   bound, plan_.site(site).width, checked_alignment(plan_, site)});
      code += leave_unless(check, slow_label) + "\n";
    }
    return code + render_loop(loop, name + " < " + bound);
  }

  std::optional<FastVersion> fast_;  // set while that version is being written
};

}  // namespace

std::unique_ptr<Pass> make_loop_versioning_pass(const PassContext& context) {
  // With shadows or look-ups, the checks are not what a loop spends its time on.
  if (context.plan.source.has_shadows || context.plan.source.looks_up_pointers) return nullptr;
  return std::make_unique<LoopVersioning>(context);
}

}  // namespace clvet::compiler
