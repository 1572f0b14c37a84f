#include "compiler/opencl_c/summary/summarize.hpp"

#include "compiler/opencl_c/summary/expressions.hpp"
#include "compiler/opencl_c/summary/statements.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxScalarsOfAnArgument = 256;

class KernelSummarizer {
 public:
  KernelSummarizer(const Catalog& catalog, const clang::FunctionDecl& kernel)
      : kernel_(kernel), execution_{.catalog = catalog, .types = Types(kernel.getASTContext())} {}

  /// Throws CannotSummarise.
  AccessSummary run() {
    std::vector<Operand> arguments;
    for (const clang::ParmVarDecl* parameter : kernel_.parameters())
      arguments.push_back({value_of_parameter(*parameter)});
    statements_.inline_call(kernel_, arguments);
    if (!execution_.reinterprets)
      mark_numeric(execution_.graph, execution_.accesses, execution_.catalog.program().sites);
    return pack(execution_.graph, execution_.accesses, memory_.objects());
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
  // C nests each of these two in the other. Their constructors only keep the references.
  ExpressionEvaluator expressions_{execution_, memory_, recorder_, flow_, builtins_, statements_};
  StatementExecutor statements_{execution_, memory_, flow_, expressions_};
};

AccessSummary summarize_kernel(const Catalog& catalog, const clang::FunctionDecl& function) {
  for (const clang::FunctionDecl* reached : catalog.reachable_from(&function)) {
    if (!catalog.facts_of(reached).opaque.empty()) return {.failure = "it hands a pointer to code that cannot be seen"};
  }
  try {
    return KernelSummarizer(catalog, function).run();
  } catch (const CannotSummarise& reason) {
    return {.failure = reason.what()};
  }
}

}  // namespace

ProgramInfo summarize(const ParsedProgram& units) {
  const Catalog catalog(units);
  ProgramInfo program = catalog.program();
  for (size_t i = 0; i < program.kernels.size(); ++i) {
    program.kernels[i].summary = summarize_kernel(catalog, *catalog.kernels()[i]);
  }
  return program;
}

}  // namespace clvet::compiler
