#include "compiler/opencl_c/summary/summarize.hpp"

#include "compiler/opencl_c/summary/executor.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxSteps = 3'000'000;
constexpr size_t kMaxNodes = 2'000'000;
constexpr size_t kMaxAccesses = 50'000;
constexpr size_t kMaxScalarsOfAnArgument = 256;

AccessSummary summarize_kernel(const Catalog& catalog, const clang::FunctionDecl& function) {
  for (const clang::FunctionDecl* reached : catalog.reachable_from(&function)) {
    if (!catalog.facts_of(reached).opaque.empty()) return {.failure = "it hands a pointer to code that cannot be seen"};
  }
  try {
    return Executor(catalog, function).run();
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

Executor::Executor(const Catalog& catalog, const clang::FunctionDecl& kernel)
    : catalog_(catalog),
      kernel_(kernel),
      context_(&kernel.getASTContext()),
      size_type_(shape(context_->getSizeType()).type),
      objects_(kNullObject + 1) {}

AccessSummary Executor::run() {
  std::vector<Operand> arguments;
  for (const clang::ParmVarDecl* parameter : kernel_.parameters())
    arguments.push_back({value_of_parameter(*parameter)});
  inline_call(kernel_, arguments);
  if (!reinterprets_) mark_numeric(graph_, accesses_, catalog_.program().sites);
  return pack(graph_, accesses_, objects_);
}

Value Executor::value_of_parameter(const clang::ParmVarDecl& parameter) {
  const uint32_t index = parameter.getFunctionScopeIndex();
  const clang::QualType type = parameter.getType();
  if (type->isPointerType() || type->isImageType()) {
    const auto target = type->isImageType() ? SummaryAccess::Target::image : SummaryAccess::Target::parameter;
    return pointer_to(start_of(add_object({.target = target, .index = index})));
  }
  if (type->isSamplerT()) return {shape(type).scalar(graph_.leaf(Op::sampler, shape(type).type, index))};

  Value value;
  each_scalar(type, *context_, kMaxScalarsOfAnArgument, [&](const Shape& part, uint64_t offset) {
    if (part.kind == Shape::Kind::pointer || part.type == kBoolean) return;
    const IntType bits = part.is_integer() ? part.type : IntType{static_cast<uint8_t>(part.lane_size * 8), false};
    Scalar& scalar = value.emplace_back(part.scalar(graph_.leaf(Op::argument, bits, index, offset)));
    scalar.offset = offset;
    if (part.is_floating()) scalar.kind = Scalar::Kind::float_bits;
  });
  return value;
}

void Executor::spend_step() {
  if (++steps_ > kMaxSteps || graph_.size() > kMaxNodes || accesses_.size() > kMaxAccesses) {
    throw CannotSummarise("it is too large once its calls are expanded");
  }
}

}  // namespace clvet::compiler
