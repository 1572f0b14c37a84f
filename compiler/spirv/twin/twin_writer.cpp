// Puts the sections of a twin's module together, from the original's and from what the twin adds.
#include "compiler/spirv/twin/twin_writer.hpp"

#include <algorithm>

#include "compiler/spirv/twin/function_writer.hpp"

namespace clvet::compiler::spirv {
namespace {

// From this version on, an entry point lists every variable of the module that it uses, and not only its inputs.
constexpr uint32_t kVersionWithWholeInterface = 0x10400;

enum Section : uint8_t { kPreamble, kEntryPoint, kModes, kNames, kAnnotations, kGlobals, kSections };

class ModuleWriter {
 public:
  explicit ModuleWriter(const TwinPlan& plan) : plan_(plan), module_(plan.module), declarations_(module_) {}

  std::string write() {
    Words functions = declare_imports();
    const Runtime runtime(plan_, declarations_);
    runtime.write_functions(functions);
    for (const FunctionFacts* facts : plan_.kernel.functions) {
      write_function(plan_, runtime, declarations_, *facts, functions, kept_);
    }
    for (const spv::Capability needed : {spv::Capability::Int64, spv::Capability::Linkage}) {
      if (!module_.has_capability(needed))
        append(sections_[kPreamble], Code::OpCapability, {static_cast<uint32_t>(needed)});
    }
    for (const Instruction& each : module_.globals()) {
      if (!module_.is_commentary(each) && each.op != Code::OpDecorationGroup) kept_.insert(each.result);
    }
    for (const Instruction& each : module_.globals()) copy_global(each);
    for (const Id id : kept_) copy_decorations(id);
    write_entry_point();
    export_functions();
    append(sections_[kAnnotations], declarations_.annotations);
    append(sections_[kGlobals], declarations_.globals);

    Words words(module_.header().begin(), module_.header().end());
    words[Module::kBoundWord] = declarations_.bound();
    for (const Words& section : sections_) append(words, section);
    append(words, functions);
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
  }

 private:
  Id kernel_id() const { return plan_.kernel.functions.front()->function.id(); }
  bool is_rewritten(Id id) const { return module_.function(id) != nullptr && module_.function(id)->is_defined(); }

  Words declare_imports() {
    Words words;
    for (const Function& function : module_.functions()) {
      if (function.is_defined()) continue;
      for (const Instruction& instruction : function.instructions) {
        if (module_.is_commentary(instruction)) continue;
        append(words, instruction.words());
        kept_.insert(instruction.result);
      }
    }
    return words;
  }

  void copy_global(const Instruction& each) {
    const auto copy_to = [&](Section section) { append(sections_[section], each.words()); };
    if (module_.is_commentary(each)) return;
    switch (each.op) {
      case Code::OpCapability:
      case Code::OpExtension:
      case Code::OpExtInstImport:
      case Code::OpMemoryModel:
        return copy_to(kPreamble);
      case Code::OpExecutionMode:
      case Code::OpExecutionModeId:
        if (each[0] != (*plan_.kernel.entry_point)[1]) return;
        copy_to(kModes);
        sections_[kModes][sections_[kModes].size() - each.operands().size()] = kernel_id();
        return;
      case Code::OpSource:
        return append(sections_[kNames], each.op, {each[0], each[1]});
      case Code::OpName:
        // A driver may know a function by its name, and would expect its old parameters.
        if (kept_.contains(each[0]) && !is_rewritten(each[0]) && !module_.is(each[0], Code::OpString)) copy_to(kNames);
        return;
      case Code::OpMemberDecorate:
      case Code::OpDecorateString:
      case Code::OpMemberDecorateString:
        if (kept_.contains(each[0])) copy_to(kAnnotations);
        return;
      case Code::OpEntryPoint:
      case Code::OpString:
      case Code::OpSourceContinued:
      case Code::OpSourceExtension:
      case Code::OpMemberName:
      case Code::OpModuleProcessed:
      case Code::OpDecorate:
      case Code::OpDecorateId:
      case Code::OpDecorationGroup:
      case Code::OpGroupDecorate:
      case Code::OpGroupMemberDecorate:
        return;
      default:
        return copy_to(kGlobals);
    }
  }

  // With some promises the driver could conclude that a check cannot fail. Indices of 64 bits do not wrap in practice,
  // and without that promise loops are not unrolled.
  bool keeps(Id id, spv::Decoration decoration) const {
    using enum spv::Decoration;
    if (decoration == LinkageAttributes) return !is_rewritten(id);
    if (decoration == Alignment) return is_variable(module_, id);
    if (decoration == NoSignedWrap || decoration == NoUnsignedWrap) return plan_.types.of(id).bits == 64;
    return decoration != MaxByteOffset;
  }

  void copy_decorations(Id id) {
    const auto renamed = declarations_.renamed.find(id);
    for (const Instruction* each : module_.decorations(id)) {
      if (!keeps(id, static_cast<spv::Decoration>((*each)[1]))) continue;
      Words operands(each->operands().begin(), each->operands().end());
      operands[0] = renamed != declarations_.renamed.end() ? renamed->second : id;
      append(sections_[kAnnotations], Code::OpDecorate, operands);
    }
  }

  // An optimiser may move the address of a local variable into an internal function, on which PoCL crashes.
  void export_functions() {
    const auto is_local = [&](Id variable) { return plan_.types.of(variable).storage == spv::StorageClass::Workgroup; };
    if (!plan_.request.is_for_pocl() || std::ranges::none_of(plan_.module_variables, is_local)) return;
    for (const Id function : declarations_.functions) {
      if (function == kernel_id()) continue;
      Words linkage = with_text({}, "__clv_f" + std::to_string(function));
      linkage.push_back(static_cast<uint32_t>(spv::LinkageType::Export));
      declarations_.decorate(function, spv::Decoration::LinkageAttributes, linkage);
    }
  }

  void write_entry_point() {
    const Instruction& original = *plan_.kernel.entry_point;
    const bool lists_all = module_.header()[Module::kVersionWord] >= kVersionWithWholeInterface;
    std::set<Id> interface = declarations_.inputs;
    for (const Instruction& each : module_.globals()) {
      if (each.op != Code::OpVariable) continue;
      if (lists_all || plan_.types[each.type].storage == spv::StorageClass::Input) interface.insert(each.result);
    }
    Words operands = with_text({original[0], kernel_id()}, original.text(2));
    operands.insert(operands.end(), interface.begin(), interface.end());
    append(sections_[kEntryPoint], Code::OpEntryPoint, operands);
  }

  const TwinPlan& plan_;
  const Module& module_;
  Declarations declarations_;
  std::set<Id> kept_;
  std::array<Words, kSections> sections_;
};

}  // namespace

TwinSource write_twin(const Catalog& catalog, const Kernel& kernel, const TwinRequest& request) {
  const TwinPlan plan(catalog, kernel, request);
  TwinSource twin = plan.source;
  twin.units = {ModuleWriter(plan).write()};
  return twin;
}

}  // namespace clvet::compiler::spirv
