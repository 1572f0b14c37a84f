#include "compiler/spirv/catalog/catalog.hpp"

#include <algorithm>

#include "compiler/spirv/catalog/signature.hpp"

namespace clvet::compiler::spirv {
namespace {

constexpr size_t kDeepestCall = 200;
constexpr size_t kMostSitesOfAKernel = 200'000;

/// LLVM's translator wraps each kernel in an entry point that only calls it, and drivers take that wrapper away again.
Id function_behind(const Module& module, Id entry) {
  const Function* wrapper = module.function(entry);
  if (wrapper == nullptr || !wrapper->is_defined()) throw BadModule("is cut short, or an entry point has no function");
  std::vector<const Instruction*> steps;
  for (const Instruction& instruction : wrapper->body) {
    if (!module.is_commentary(instruction)) steps.push_back(&instruction);
  }
  if (steps.size() != 3 || steps[1]->op != Code::OpFunctionCall || steps[2]->op != Code::OpReturn) return entry;
  const Function* inner = module.function((*steps[1])[0]);
  const bool forwards =
      inner != nullptr && inner->is_defined() && inner->instructions.front()[1] == wrapper->instructions.front()[1] &&
      std::ranges::equal(steps[1]->operands().subspan(1), wrapper->parameters, {}, {}, &Instruction::result);
  return forwards ? inner->id() : entry;
}

}  // namespace

uint32_t Kernel::site_of(const Effect& effect, Caller caller) const {
  const auto by_caller = sites.find(&effect);
  if (by_caller == sites.end()) return kNoSite;
  const auto found = by_caller->second.find(caller);
  return (found != by_caller->second.end() ? found : by_caller->second.begin())->second;
}

Caller Kernel::caller_after(const Instruction& call, Caller before) const {
  const auto found = users_calls.find(&call);
  return found != users_calls.end() ? found->second : before;
}

Catalog::Catalog(const Module& module, SourceReader read_source, ProgramInfo& program)
    : module(module), types(module), program_(program), debug_(module, std::move(read_source)) {
  for (const Instruction& instruction : module.globals()) {
    if (instruction.op != Code::OpEntryPoint) continue;
    try {
      add_kernel(instruction);
    } catch (const BadModule& fault) {
      unread_kernels_[instruction.text(2)] = fault.what();
    }
  }
}

void Catalog::add_kernel(const Instruction& entry_point) {
  Kernel kernel{.entry_point = &entry_point};
  list_functions(function_behind(module, entry_point[1]), kernel);
  kernel.info = describe_signature(module, types, debug_, entry_point, kernel.functions.front()->function);
  kernel.callers[kernel.functions.front()] = {kNoCaller};
  std::vector<const Instruction*> calls{nullptr};
  for (const FunctionFacts* facts : kernel.functions) {
    for (const Id variable : facts->variables) add_variable(variable);
    add_sites(*facts, kernel, calls);
    kernel.info.waits_for_group |= facts->waits;
  }
  kernels_.push_back(std::move(kernel));
}

void Catalog::list_functions(Id root, Kernel& kernel) {
  std::vector<Id> stack;
  std::set<Id> finished;
  const auto visit = [&](const auto& self, Id id) -> void {
    if (finished.contains(id)) return;
    if (std::ranges::count(stack, id) > 0 || stack.size() == kDeepestCall) throw BadModule("is recursive");
    const FunctionFacts& facts = facts_.try_emplace(id, module, types, *module.function(id)).first->second;
    stack.push_back(id);
    for (const Instruction* call : facts.calls) self(self, (*call)[0]);
    stack.pop_back();
    finished.insert(id);
    kernel.functions.push_back(&facts);
  };
  visit(visit, root);
  std::ranges::reverse(kernel.functions);
}

/// `calls` has the instruction of each caller.
void Catalog::add_sites(const FunctionFacts& facts, Kernel& kernel, std::vector<const Instruction*>& calls) {
  const std::set<Caller>& callers = kernel.callers[&facts];
  for (const Instruction* call : facts.calls) {
    if (debug_.location_of(*call).is_users) {
      kernel.users_calls[call] = calls.size();
      calls.push_back(call);
    }
    std::set<Caller>& theirs = kernel.callers[&facts_of((*call)[0])];
    for (const Caller caller : callers) theirs.insert(kernel.caller_after(*call, caller));
  }
  for (const Instruction* instruction : facts.accesses) {
    for (const Effect& effect : facts.effects_of(*instruction)) {
      if (!facts.needs_site(effect)) continue;
      for (const Caller caller : debug_.location_of(*instruction).is_users ? std::set{kNoCaller} : callers) {
        kernel.sites[&effect][caller] = program_.sites.size();
        kernel.info.sites.push_back(program_.sites.size());
        program_.sites.push_back(describe_site(*instruction, effect, calls[caller]));
      }
      if (kernel.info.sites.size() > kMostSitesOfAKernel) throw BadModule("has too many accesses");
    }
  }
}

AccessSite Catalog::describe_site(const Instruction& instruction, const Effect& effect, const Instruction* call) {
  // A store is located at its "=", and the address before it at the start of what is written.
  const Instruction* shown = call != nullptr ? call : &instruction;
  if (const Instruction* address = module.find(effect.pointer); address != nullptr && call == nullptr) {
    const Location own = debug_.location_of(instruction);
    const Location earlier = debug_.location_of(*address);
    if (earlier.file == own.file && earlier.line == own.line && earlier.column < own.column) shown = address;
  }
  const bool has_address = effect.form <= Effect::Form::counted;
  return {.span = span_of(*shown),
          .builtin = effect.builtin,
          .type = types.describe(effect.type),
          .width = effect.width,
          .alignment = effect.alignment,
          .space = has_address ? Types::space_of(types.of(effect.pointer)) : AddressSpace::global,
          .reads = effect.reads,
          .writes = effect.writes,
          .atomic = effect.atomic};
}

SourceSpan Catalog::span_of(const Instruction& instruction) const {
  SourceSpan span = debug_.span_of(debug_.location_of(instruction));
  if (span.line == 0) span.instruction = instruction.describe();
  return span;
}

void Catalog::add_variable(Id variable) {
  if (is_built_in(module, variable) || variables_.contains(variable)) return;
  const Type& pointer = types.of(variable);
  Id element = pointer.element;
  while (types[element].kind == Type::Kind::array) element = types[element].element;
  std::string name = shown_name(debug_, variable);
  if (name.empty()) name = "%" + std::to_string(variable);
  Variable described{.name = std::move(name),
                     .space = Types::space_of(pointer),
                     .size = types[pointer.element].size,
                     .element = types.describe(element),
                     .span = debug_.span_of(debug_.declaration_of(variable))};
  if (described.span.line == 0) described.span.instruction = module[variable].describe();
  variables_[variable] = program_.variables.size();
  program_.variables.push_back(std::move(described));
}

}  // namespace clvet::compiler::spirv
