// A twin is the whole preprocessed program, in which every function is reduced to its declaration, and those that the
// kernel can reach are followed by a rewritten copy under another name.
#include "compiler/opencl_c/rewrite/twin_writer.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "compiler/opencl_c/rewrite/kernel_entry.hpp"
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
    for (const clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (!function || function->isImplicit() || !is_users(*function)) continue;
      if (plan_.catalog.definition_of(function)) replacements.push_back(rewrite(*function));
    }
    return source_.directives_before(0) + source_.text({0, source_.size()}, std::move(replacements));
  }

 private:
  bool is_users(const clang::FunctionDecl& function) const {
    return !context_.getSourceManager().isInSystemHeader(
        context_.getSourceManager().getExpansionLoc(function.getLocation()));
  }

  /// A header runs from the end of the declaration before it up to its body or its semicolon.
  TokenRange header_of(const clang::FunctionDecl& function) const {
    TokenRange range{source_.position_of(function.getBeginLoc()), source_.position_of(function.getLocation())};
    while (range.begin > 0 && source_.token(range.begin - 1) != ";" && source_.token(range.begin - 1) != "}")
      --range.begin;
    if (function.doesThisDeclarationHaveABody()) return {range.begin, source_.range_of(function.getBody()).begin};
    while (range.end < source_.size() && source_.token(range.end) != ";") ++range.end;
    return range;
  }

  Replacement rewrite(const clang::FunctionDecl& function) {
    const clang::FunctionDecl* definition = plan_.catalog.definition_of(&function);
    const bool has_body = function.doesThisDeclarationHaveABody();
    const TokenRange header = header_of(function);
    const TokenRange whole{header.begin, has_body ? source_.range_of(function.getBody()).end : header.end + 1};

    std::string text;
    if (definition == plan_.kernel) {
      if (!has_body) return {whole, ""};
      text = source_.text(header, {with_parameters(function, hidden_parameters(plan_))});
      const Code prologue = context_setup(plan_) + rewriter_.emit(&Pass::at_kernel_entry) + parameter_objects(plan_);
      return {whole, text + rewriter_.rewrite_body(function, source_, prologue)};
    }
    const bool is_reached = llvm::is_contained(plan_.functions, definition);
    if (is_reached || !function.hasAttr<clang::OpenCLKernelAttr>())
      text = source_.text(header, without_kernel_specifiers(function, header)) + ";\n";
    if (!is_reached) return {whole, text + source_.lasting_directives(whole)};
    text += rewritten_header(function, *definition, header);
    return {whole, text + (has_body ? rewriter_.rewrite_body(function, source_, "") : ";\n")};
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
                               TokenRange header) const {
    std::string added = "__CLV_CONTEXT";
    for (unsigned i = 0; i < definition.getNumParams(); ++i) {
      if (carries_object(definition.getParamDecl(i)->getType())) added += ", __clv_object " + parameter_object_name(i);
    }
    std::vector<Replacement> replacements = without_specifiers(header);
    const uint32_t name = source_.position_of(function.getLocation());
    replacements.push_back({{name, name + 1}, plan_.name_of(&definition)});
    replacements.push_back(with_parameters(function, added));

    std::string text = is_linked_ && definition.isExternallyVisible() ? "" : "__CLV_STATIC ";
    // Checks make a small function look large, and the context stays in registers only while it is inlined.
    if (!definition.hasAttr<clang::NoInlineAttr>() && is_small(definition)) text += "__attribute__((always_inline)) ";
    return text + source_.text(header, std::move(replacements));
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
  for (const auto make_pass : kPipeline) {
    if (std::unique_ptr<Pass> pass = make_pass({plan, rewriter, provenance})) rewriter.add(std::move(pass));
  }
  plan.lay_out_objects();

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
