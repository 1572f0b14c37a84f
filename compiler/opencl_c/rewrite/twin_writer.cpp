// A twin is the whole preprocessed program, in which every function is reduced to its declaration, and those that the
// kernel can reach are followed by a rewritten copy under another name.
#include "compiler/opencl_c/rewrite/twin_writer.hpp"

#include <clang/AST/Attr.h>
#include <fmt/core.h>

#include "compiler/opencl_c/rewrite/declarations.hpp"
#include "compiler/opencl_c/rewrite/kernel_entry.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"

namespace clvet::compiler {
namespace {

class UnitWriter {
 public:
  UnitWriter(TwinPlan& plan, Rewriter& rewriter, const ParsedUnit& unit, bool is_linked)
      : plan_(plan), rewriter_(rewriter), context_(unit.context()), source_(unit.tokens()), is_linked_(is_linked) {}

  std::string write() {
    if (source_.size() == 0) return "";
    std::vector<Replacement> replacements;
    for (const std::vector<Declarator>& declaration : declarations_of(context_, source_)) {
      Code text;
      for (const Declarator& declarator : declaration) text += rewrite(declarator);
      replacements.push_back({whole_of(declaration.front()), std::move(text)});
    }
    return source_.directives_before(0) + source_.text({0, source_.size()}, std::move(replacements));
  }

 private:
  static const clang::Stmt* body_of(const Declarator& declarator) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declarator.declared);
    return function && function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
  }

  TokenRange whole_of(const Declarator& declarator) const {
    const clang::Stmt* body = body_of(declarator);
    return {declarator.header.begin, body ? source_.range_of(body).end : declarator.header.end + 1};
  }

  Code header_text(const Declarator& declarator, const std::vector<Replacement>& changes = {}) const {
    std::vector<Replacement> replacements = declarator.others;
    llvm::append_range(replacements, changes);
    return source_.text(declarator.header, std::move(replacements));
  }

  Code rewrite(const Declarator& declarator) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declarator.declared);
    const clang::FunctionDecl* definition = function ? plan_.catalog.definition_of(function) : nullptr;
    if (!definition) return header_text(declarator) + ";\n";
    // The linker may prefer another unit's definition to this one's weak or inline body.
    const bool defines = definition == function && body_of(declarator);
    Code directives = defines && is_reached(definition) ? "" : source_.lasting_directives(whole_of(declarator));

    if (definition == plan_.kernel) {
      if (!defines) return directives;
      const Code header = header_text(declarator, {with_parameters(*function, hidden_parameters(plan_))});
      const Code prologue = context_setup(plan_) + rewriter_.emit(&Pass::at_kernel_entry) + parameter_objects(plan_);
      return header + rewriter_.rewrite_body(*function, source_, prologue);
    }
    Code text;
    if (is_reached(definition) || !function->hasAttr<clang::OpenCLKernelAttr>())
      text = header_text(declarator, without_kernel_specifiers(*function, declarator.header)) + ";\n";
    if (!is_reached(definition)) return text + directives;
    text += rewritten_header(*function, *definition, declarator);
    return text + (defines ? rewriter_.rewrite_body(*function, source_, "") : ";\n" + directives);
  }

  bool is_reached(const clang::FunctionDecl* definition) const {
    return llvm::is_contained(plan_.functions, definition);
  }

  Replacement with_parameters(const clang::FunctionDecl& function, const std::string& added) const {
    uint32_t open = source_.position_of(function.getLocation()) + 1;
    while (source_.token(open) != "(") ++open;
    const uint32_t close = source_.after_group(open) - 1;
    if (function.param_empty()) return {{open + 1, close + 1}, added + ")"};
    return {{close, close + 1}, ", " + added + ")"};
  }

  std::vector<Replacement> without_kernel_specifiers(const clang::FunctionDecl& function, TokenRange header) const {
    return function.hasAttr<clang::OpenCLKernelAttr>() ? without_specifiers(header) : std::vector<Replacement>();
  }

  // Attributes such as `const` would no longer be true, and an `inline` function might be left with no definition.
  std::vector<Replacement> without_specifiers(TokenRange header) const {
    std::vector<Replacement> removals;
    for (uint32_t at = header.begin; at < header.end;) {
      const std::string& word = source_.token(at);
      const bool is_attribute = word.starts_with("__attribute");
      uint32_t next = at + 1;
      if (is_attribute || word == "(") next = source_.after_group(is_attribute ? at + 1 : at);
      const bool is_specifier = word == "kernel" || word == "__kernel" || word == "static" || word == "extern" ||
                                word == "inline" || word.starts_with("__inline");
      if (is_attribute || is_specifier) removals.push_back({{at, next}, ""});
      at = next;
    }
    return removals;
  }

  std::string rewritten_header(const clang::FunctionDecl& function, const clang::FunctionDecl& definition,
                               const Declarator& declarator) const {
    std::string added = "__CLV_CONTEXT";
    for (unsigned i = 0; i < definition.getNumParams(); ++i) {
      if (carries_object(definition.getParamDecl(i)->getType())) added += ", __clv_object " + parameter_object_name(i);
    }
    std::vector<Replacement> replacements = without_specifiers(declarator.header);
    const uint32_t name = source_.position_of(function.getLocation());
    replacements.push_back({{name, name + 1}, plan_.name_of(&definition)});
    replacements.push_back(with_parameters(function, added));

    // Checks make a small function look large, and the context stays in registers only while it is inlined.
    const bool is_inlined = !definition.hasAttr<clang::NoInlineAttr>() && is_small(definition);
    const bool is_exported =
        (is_linked_ && definition.isExternallyVisible()) || (!is_inlined && plan_.exports_functions());
    std::string text = is_exported ? "" : "__CLV_STATIC ";
    if (is_inlined) text += "__attribute__((always_inline)) ";
    return text + header_text(declarator, replacements);
  }

  bool is_small(const clang::FunctionDecl& definition) const {
    constexpr size_t kMaxSitesToInline = 16;
    size_t sites = 0;
    for (const clang::FunctionDecl* function : plan_.catalog.reachable_from(&definition)) {
      sites += 1 + plan_.catalog.facts_of(function).sites.size();
    }
    return sites <= kMaxSitesToInline || definition.hasAttr<clang::AlwaysInlineAttr>();
  }

  TwinPlan& plan_;
  Rewriter& rewriter_;
  const clang::ASTContext& context_;
  const SourceText source_;
  const bool is_linked_;  // other units may call the functions of this one
};

std::vector<std::string> write_units(TwinPlan& plan, const ParsedProgram& units) {
  Rewriter rewriter;
  Provenance provenance(plan, rewriter);
  Outlining outlining(plan);
  for (const auto make_pass : kPipeline) {
    if (std::unique_ptr<Pass> pass = make_pass({plan, rewriter, provenance, outlining})) rewriter.add(std::move(pass));
  }
  plan.lay_out_objects();
  outlining.choose_sites(rewriter);

  std::vector<std::string> texts;
  texts.reserve(units.size());
  for (const auto& unit : units) texts.push_back(UnitWriter(plan, rewriter, *unit, units.size() > 1).write());
  for (Pass& pass : rewriter.passes()) pass.finish();
  for (size_t i = 0; i < units.size(); ++i) texts[i].insert(0, prelude(plan, units[i]->context()));
  return texts;
}

}  // namespace

TwinSource write_twin(const ParsedProgram& units, const TwinRequest& request) {
  const Catalog catalog(units);
  const std::vector<KernelInfo>& kernels = catalog.program().kernels;
  const auto kernel = std::ranges::find(kernels, request.kernel, &KernelInfo::name);
  if (kernel == kernels.end()) throw CannotRewrite(fmt::format("the source has no kernel '{}'", request.kernel));

  // Only writing the twin shows whether it has to look pointers up.
  for (bool looks_up_pointers = false;; looks_up_pointers = true) {
    TwinPlan plan(catalog, request, kernel - kernels.begin(), looks_up_pointers);
    plan.source.units = write_units(plan, units);
    if (looks_up_pointers || !plan.has_untraced_pointers) return std::move(plan.source);
  }
}

}  // namespace clvet::compiler
