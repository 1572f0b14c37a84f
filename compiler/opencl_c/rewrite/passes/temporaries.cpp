// Moves each temporary whose address is used into a variable of the function. That gives it an object to be checked
// against, and lets it outlive the statement expressions which other passes put around it.
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"

namespace clvet::compiler {
namespace {

class Temporaries : public Pass {
 public:
  using Pass::Pass;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* temporary = llvm::dyn_cast<clang::Expr>(&node);
    if (!temporary || !provenance_.is_held(*temporary)) return std::nullopt;
    const Code holder = provenance_.holder_of(*temporary);
    if (llvm::isa<clang::StringLiteral>(node)) return rewriter_.replace(*temporary, holder);

    const Code type = "__typeof__(" + rewriter_.source().text(temporary) + ")";
    // An array cannot initialise a variable, but the list in its literal can.
    const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(temporary);
    const Code value =
        rewriter_.render(literal && literal->getType()->isArrayType() ? literal->getInitializer() : temporary);
    const Code result = rewriter_.fresh_name("v");
    return rewriter_.replace(
        *temporary,
        fill_in(
            "(*(__private $type*)({ $evaluate "
            "__clv_copy_bytes($holder, (const __private uchar*)&$result, sizeof $holder); &$holder; }))",
            {{"type", type}, {"evaluate", declaration(type, result, value)}, {"holder", holder}, {"result", result}}));
  }
};

}  // namespace

std::unique_ptr<Pass> make_temporaries_pass(const PassContext& context) {
  return std::make_unique<Temporaries>(context);
}

}  // namespace clvet::compiler
