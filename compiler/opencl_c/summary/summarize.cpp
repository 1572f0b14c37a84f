#include "compiler/opencl_c/summary/summarize.hpp"

#include <algorithm>

#include "compiler/opencl_c/analysis/source_warnings.hpp"
#include "compiler/opencl_c/analysis/used_lanes.hpp"
#include "compiler/opencl_c/catalog/constructs.hpp"
#include "compiler/opencl_c/summary/expressions.hpp"
#include "compiler/opencl_c/summary/statements.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxScalarsOfAnArgument = 256;

class KernelSummarizer {
 public:
  KernelSummarizer(const Catalog& catalog, const clang::FunctionDecl& kernel, StepBudget& budget,
                   const ObjectOrigins& unstable)
      : kernel_(kernel),
        execution_{.catalog = catalog, .budget = budget, .unstable = unstable, .types = Types(kernel.getASTContext())} {
  }

  /// Gives the objects whose contents depend on the order of evaluation. Throws CannotSummarise.
  std::vector<const void*> execute() {
    std::vector<Operand> arguments;
    for (const clang::ParmVarDecl* parameter : kernel_.parameters()) {
      arguments.push_back({value_of_parameter(*parameter)});
    }
    statements_.inline_call(kernel_, arguments);
    return expressions_.unstable_objects();
  }

  Inquest& inquest() { return execution_.inquest; }

  void keep_notes() {
    execution_.inquest.name_values = [this](uint32_t site) { return values_in_address(execution_.catalog.site(site)); };
  }

  void store_summary(KernelInfo& info) {
    Graph& graph = execution_.graph;
    Trace& trace = execution_.trace;
    if (!execution_.reinterprets) mark_numeric(graph, trace.accesses, execution_.catalog.program().sites);
    AccessSummary parts{.barriers = group_calls_.barriers(),
                        .ordering = group_calls_.ordering(),
                        .loops = trace.loops,
                        .fences = trace.fences,
                        .overflows = {trace.overflows.size() <= Trace::kMaxRisks, trace.overflows},
                        .zero_divisors = {trace.zero_divisors.size() <= Trace::kMaxRisks, trace.zero_divisors},
                        .boundaries = trace.boundaries};
    info.summary = pack(graph, trace.accesses, memory_.objects(), std::move(parts), trace.invariants,
                        /*keeps_notes=*/execution_.inquest.name_values != nullptr);
    info.group_calls = group_calls_.described_calls();
  }

 private:
  std::vector<NamedValue> values_in_address(const SiteNode& site) {
    std::vector<NamedValue> values;
    const bool is_lvalue = site.form == SiteForm::lvalue;
    for (const clang::Expr* part : {is_lvalue ? site.expression : site.pointer, site.index}) {
      // After `a[i++]` the variable no longer has the value that the address was made with.
      if (part && !part->HasSideEffects(execution_.types.context(), false)) add_values(*part, values);
    }
    return values;
  }

  void add_values(const clang::Stmt& node, std::vector<NamedValue>& values) {
    const auto* expression = llvm::dyn_cast<clang::Expr>(&node);
    if (!expression || llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::StmtExpr>(node)) return;
    const std::string name = name_of_private_value(*expression);
    if (name.empty() || !expression->getType()->isIntegerType() || !execution_.catalog.sites_of(expression).empty()) {
      for (const clang::Stmt* child : node.children()) add_values(*child, values);
      return;
    }
    const Value value = expressions_.evaluate(expression);
    if (value.size() == 1 && !llvm::is_contained(llvm::map_range(values, std::mem_fn(&NamedValue::name)), name)) {
      values.push_back({.name = name, .node = value[0].number});
    }
  }

  /// Gives text such as "i", "shape.width" or "cell.x", and nothing for any other expression.
  static std::string name_of_private_value(const clang::Expr& expression) {
    if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
      return variable && space_of(variable->getType()) == AddressSpace::private_ ? variable->getNameAsString() : "";
    }
    const auto within = [](const clang::Expr* base, const std::string& part) {
      const std::string whole = name_of_private_value(*base->IgnoreParens());
      return whole.empty() ? whole : whole + "." + part;
    };
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&expression)) {
      return within(member->getBase(), member->getMemberDecl()->getNameAsString());
    }
    const auto* lane = llvm::dyn_cast<clang::ExtVectorElementExpr>(&expression);
    return lane ? within(lane->getBase(), lane->getAccessor().getName().str()) : "";
  }

  Value value_of_parameter(const clang::ParmVarDecl& parameter) {
    const uint32_t index = parameter.getFunctionScopeIndex();
    const clang::QualType type = parameter.getType();
    if (type->isPointerType() || type->isImageType()) {
      const auto target = type->isImageType() ? SummaryAccess::Target::image : SummaryAccess::Target::parameter;
      return memory_.pointer_to(memory_.start_of(memory_.add_object({.target = target, .index = index})));
    }
    if (type->isSamplerT())
      return {execution_.types.shape(type).scalar(
          execution_.graph.leaf(Op::sampler, execution_.types.shape(type).type, index))};

    Value value;
    each_scalar(type, execution_.types.context(), kMaxScalarsOfAnArgument, [&](const Shape& part, uint64_t offset) {
      if (part.kind == Shape::Kind::pointer || part.type == kBoolean) return;
      const IntType bits = part.is_integer() ? part.type : IntType{static_cast<uint8_t>(part.lane_size * 8), false};
      Scalar& scalar = value.emplace_back(part.scalar(execution_.graph.leaf(Op::argument, bits, index, offset)));
      scalar.offset = offset;
      if (part.is_floating()) scalar.kind = Scalar::Kind::float_bits;
    });
    return value;
  }

  const clang::FunctionDecl& kernel_;
  Execution execution_;
  Memory memory_{execution_};
  AccessRecorder recorder_{execution_, memory_};
  ControlFlow flow_{execution_};
  BuiltinModel builtins_{execution_, memory_, recorder_};
  GroupCallRecorder group_calls_{execution_, kernel_};
  // C nests each of these two in the other. Their constructors only keep the references.
  ExpressionEvaluator expressions_{execution_, memory_, recorder_, flow_, builtins_, group_calls_, statements_};
  StatementExecutor statements_{execution_, memory_, flow_, expressions_};
};

// An execution that meets an unstable object is repeated, and then nothing is assumed of that object's contents.
void summarize_kernel(const Catalog& catalog, const clang::FunctionDecl& kernel, StepBudget& budget, KernelInfo& info,
                      Inquest* inquest) {
  for (const clang::FunctionDecl* reached : catalog.reachable_from(&kernel)) {
    const std::vector<const clang::Stmt*>& opaque = catalog.facts_of(reached).opaque;
    if (!opaque.empty()) throw CannotSummarise(describe_opaque(*opaque.front()) + " may touch any memory");
  }
  for (ObjectOrigins unstable;;) {
    KernelSummarizer summarizer(catalog, kernel, budget, unstable);
    if (inquest) summarizer.inquest().changed = inquest->changed;
    if (inquest && !inquest->changed) summarizer.keep_notes();
    const size_t known = unstable.size();
    for (const void* object : summarizer.execute()) unstable.insert(object);
    if (unstable.size() != known) continue;
    if (inquest) *inquest = {.comparisons = summarizer.inquest().comparisons, .spans = summarizer.inquest().spans};
    return summarizer.store_summary(info);
  }
}

void summarize_within(ProgramBudget& shared, const Catalog& catalog, const clang::FunctionDecl& kernel,
                      KernelInfo& info, Inquest* inquest = nullptr) {
  shared.spend_on(info.summary, [&](StepBudget& budget) { summarize_kernel(catalog, kernel, budget, info, inquest); });
}

}  // namespace

ProgramInfo summarize(const ParsedProgram& units) {
  const Catalog catalog(units);
  ProgramInfo program = catalog.program();
  add_source_warnings(units, catalog, program);
  ProgramBudget budget;
  for (size_t i = 0; i < program.kernels.size(); ++i) {
    summarize_within(budget, catalog, *catalog.kernels()[i], program.kernels[i]);
  }
  return program;
}

Explanation explain(const ParsedProgram& units, const std::string& kernel) {
  constexpr size_t kMostChanges = 24;
  const Catalog catalog(units);
  const std::vector<KernelInfo>& kernels = catalog.program().kernels;
  const auto found = std::ranges::find(kernels, kernel, &KernelInfo::name);
  if (found == kernels.end()) return {};
  const clang::FunctionDecl& function = *catalog.kernels()[found - kernels.begin()];

  ProgramBudget budget;
  KernelInfo info;
  Inquest noted;
  summarize_within(budget, catalog, function, info, &noted);
  Explanation explanation{.summary = std::move(info.summary)};
  const UsedLanes used(catalog, catalog.reachable_from(&function));
  for (const uint32_t site : found->sites) {
    const bool only_reads = !catalog.program().sites[site].writes;
    if (only_reads && used.surely_of(*catalog.site(site).expression) == 0)
      explanation.discardable_sites.push_back(site);
  }
  for (size_t index = 0; index < std::min(noted.comparisons.size(), kMostChanges); ++index) {
    const clang::BinaryOperator& comparison = *noted.comparisons[index];
    Inquest change{.changed = &comparison};
    summarize_within(budget, catalog, function, info, &change);
    explanation.comparisons.push_back(
        {noted.spans[index], comparison.getOpcodeStr().str(),
         clang::BinaryOperator::getOpcodeStr(with_other_boundary(comparison.getOpcode())).str(),
         std::move(info.summary)});
  }
  return explanation;
}

}  // namespace clvet::compiler
