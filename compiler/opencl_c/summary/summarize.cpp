#include "compiler/opencl_c/summary/summarize.hpp"

#include <algorithm>

#include "compiler/opencl_c/catalog/constructs.hpp"
#include "compiler/opencl_c/summary/expressions.hpp"
#include "compiler/opencl_c/summary/statements.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxScalarsOfAnArgument = 256;

// A step takes about 10 ns. Each kernel may take a quarter of what the program has left, within these bounds.
constexpr int64_t kStepsPerProgram = 400'000'000;
constexpr int64_t kMostStepsPerKernel = 100'000'000;
constexpr int64_t kFewestStepsPerKernel = 500'000;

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

  void store_summary(KernelInfo& info) {
    Graph& graph = execution_.graph;
    if (!execution_.reinterprets) mark_numeric(graph, execution_.accesses, execution_.catalog.program().sites);
    info.summary = pack(graph, execution_.accesses, memory_.objects(), group_calls_.barriers(), execution_.invariants);
    info.group_calls = group_calls_.described_calls();
  }

 private:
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
void summarize_kernel(const Catalog& catalog, const clang::FunctionDecl& kernel, StepBudget& budget, KernelInfo& info) {
  for (const clang::FunctionDecl* reached : catalog.reachable_from(&kernel)) {
    const std::vector<const clang::Stmt*>& opaque = catalog.facts_of(reached).opaque;
    if (!opaque.empty()) throw CannotSummarise(describe_opaque(*opaque.front()) + " may touch any memory");
  }
  for (ObjectOrigins unstable;;) {
    KernelSummarizer summarizer(catalog, kernel, budget, unstable);
    const size_t known = unstable.size();
    for (const void* object : summarizer.execute()) unstable.insert(object);
    if (unstable.size() == known) return summarizer.store_summary(info);
  }
}

}  // namespace

ProgramInfo summarize(const ParsedProgram& units) {
  const Catalog catalog(units);
  ProgramInfo program = catalog.program();
  int64_t steps_left = kStepsPerProgram;
  for (size_t i = 0; i < program.kernels.size(); ++i) {
    KernelInfo& info = program.kernels[i];
    const int64_t allowed = std::clamp(steps_left / 4, kFewestStepsPerKernel, kMostStepsPerKernel);
    StepBudget budget(allowed);
    try {
      summarize_kernel(catalog, *catalog.kernels()[i], budget, info);
    } catch (const CannotSummarise& reason) {
      info.summary = {.failure = reason.what()};
    } catch (const StepBudget::Exhausted&) {
      info.summary = {.failure = "it is too large once its calls are expanded"};
    }
    steps_left -= allowed - budget.left();
  }
  return program;
}

}  // namespace clvet::compiler
