// Runs the other passes' last statements on every way out of the kernel.
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class KernelExits : public Pass {
 public:
  using Pass::Pass;

  Code at_function_exit() override {
    return &rewriter_.function() == plan_.kernel ? rewriter_.emit(&Pass::at_kernel_exit) : "";
  }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&node);
    const Code last = exit ? at_function_exit() : "";
    if (last.empty()) return std::nullopt;
    return rewriter_.replace_statement(
        node, fill_in("{ $result; $last return; }\n", {{"result", provenance_.render_result(*exit)}, {"last", last}}));
  }
};

}  // namespace

std::unique_ptr<Pass> make_kernel_exits_pass(const PassContext& context) {
  return std::make_unique<KernelExits>(context);
}

}  // namespace clvet::compiler
