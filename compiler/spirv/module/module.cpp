#include "compiler/spirv/module/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace clvet::compiler::spirv {
namespace {

// The specification lets every consumer refuse a larger bound, but a large module may need one.
constexpr uint32_t kUniversalBound = 0x3fffff;
constexpr size_t kMostDecorationsOfAnId = 256;

bool is_commentary_set(std::string_view name) {
  return name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug" ||
         name == "DebugInfo";
}

}  // namespace

Module::Module(std::string_view bytes, const Specializations& specializations)
    : words_(bytes.size() / sizeof(uint32_t)) {
  if (words_.size() < kHeaderWords || bytes.size() % sizeof(uint32_t) != 0) throw BadModule("is cut short");
  std::memcpy(words_.data(), bytes.data(), bytes.size());
  if (words_[0] == __builtin_bswap32(spv::MagicNumber)) throw BadModule("has the other byte order");
  if (words_[0] != spv::MagicNumber) throw BadModule("lacks the magic number, so it is damaged or of another language");
  if (words_[kBoundWord] > std::max<size_t>(kUniversalBound, words_.size())) throw BadModule("has too many ids");

  split_instructions();
  for (const Instruction& instruction : instructions_) index(instruction);
  if (pointer_size_ == 0) throw BadModule("has no physical addressing model");
  specialize(specializations);
  split_functions();
  for (const Instruction& instruction : instructions_) {
    if (instruction.op == Code::OpFunctionCall && function(instruction[0]) == nullptr) {
      throw BadModule("is damaged: " + instruction.describe() + " calls no function");
    }
  }
}

void Module::split_instructions() {
  for (size_t at = kHeaderWords; at < words_.size();) {
    const size_t size = words_[at] >> spv::WordCountShift;
    if (size == 0) throw BadModule(fmt::format("is damaged: the instruction at word {} has no length", at));
    if (size > words_.size() - at) throw BadModule("is cut short");
    instructions_.emplace_back(std::span(words_).subspan(at, size), at);
    at += size;
  }
  global_count_ = std::ranges::find(instructions_, Code::OpFunction, &Instruction::op) - instructions_.begin();
}

void Module::index(const Instruction& instruction) {
  if (const Id id = instruction.result; id != 0) {
    if (id >= words_[kBoundWord] || find(id) != nullptr) {
      throw BadModule("is damaged: " + instruction.describe() + " has a result that is not allowed");
    }
    if (id >= definitions_.size()) definitions_.resize(id + 1);
    definitions_[id] = &instruction;
  }
  if (instruction.op == Code::OpCapability) capabilities_.insert(static_cast<spv::Capability>(instruction[0]));
  if (instruction.op == Code::OpName) names_[instruction[0]] = &instruction;
  if (instruction.op == Code::OpDecorate) decorations_[instruction[0]].push_back(&instruction);
  if (instruction.op == Code::OpGroupDecorate) {
    const std::vector<const Instruction*> shared = decorations_[instruction[0]];
    for (const Id target : instruction.operands().subspan(1)) {
      std::vector<const Instruction*>& own = decorations_[target];
      own.insert(own.end(), shared.begin(), shared.end());
      if (own.size() > kMostDecorationsOfAnId) throw BadModule("is damaged: an id has too many decorations");
    }
  }
  if (instruction.op == Code::OpExtInstImport) {
    if (instruction.text(0) == "OpenCL.std") opencl_set_ = instruction.result;
    if (is_commentary_set(instruction.text(0))) commentary_sets_.push_back(instruction.result);
  }
  if (instruction.op == Code::OpMemoryModel) {
    const auto model = static_cast<spv::AddressingModel>(instruction[0]);
    if (model == spv::AddressingModel::Physical32) pointer_size_ = 4;
    if (model == spv::AddressingModel::Physical64) pointer_size_ = 8;
  }
}

void Module::specialize(const Specializations& specializations) {
  for (Instruction& instruction : std::span(instructions_).first(global_count_)) {
    const std::optional<uint32_t> number = decoration(instruction.result, spv::Decoration::SpecId);
    const auto given = number ? specializations.find(*number) : specializations.end();
    if (given == specializations.end() || given->second.empty()) continue;
    const std::string& value = given->second;
    const std::span<uint32_t> words(words_.data() + (instruction.words().data() - words_.data()),
                                    instruction.words().size());
    if (instruction.op == Code::OpSpecConstant) {
      const std::span<uint32_t> literal = words.last(instruction.operands().size());
      std::ranges::fill(literal, 0);
      std::memcpy(literal.data(), value.data(), std::min(value.size(), literal.size_bytes()));
    } else if (instruction.op == Code::OpSpecConstantTrue || instruction.op == Code::OpSpecConstantFalse) {
      instruction.op = value[0] != 0 ? Code::OpSpecConstantTrue : Code::OpSpecConstantFalse;
      words[0] = (words[0] & ~spv::OpCodeMask) | static_cast<uint32_t>(instruction.op);
    }
  }
}

void Module::split_functions() {
  std::span<const Instruction> rest = std::span(instructions_).subspan(global_count_);
  while (!rest.empty()) {
    if (is_commentary(rest.front())) {
      rest = rest.subspan(1);
      continue;
    }
    if (rest.front().op != Code::OpFunction) throw BadModule("is damaged: " + rest.front().describe() + " is astray");
    const auto end = std::ranges::find(rest, Code::OpFunctionEnd, &Instruction::op);
    if (end == rest.end()) throw BadModule("is cut short");
    const auto first_label = std::ranges::find(rest.begin(), end, Code::OpLabel, &Instruction::op);
    function_numbers_[rest.front().result] = functions_.size();
    Function& added =
        functions_.emplace_back(Function{.instructions = {rest.begin(), end + 1}, .body = {first_label, end}});
    for (const Instruction& each : std::span(rest.begin(), first_label)) {
      if (each.op == Code::OpFunctionParameter) added.parameters.push_back(&each);
    }
    rest = {end + 1, rest.end()};
  }
}

const Function* Module::function(Id id) const {
  const auto found = function_numbers_.find(id);
  return found != function_numbers_.end() ? &functions_[found->second] : nullptr;
}

const Instruction& Module::operator[](Id id) const {
  if (find(id) != nullptr) return *find(id);
  throw BadModule(fmt::format("uses %{}, which no instruction that clvet knows defines", id));
}

std::optional<uint64_t> Module::constant(Id id) const {
  const Instruction* defined = find(id);
  if (defined == nullptr || !(is(defined->type, Code::OpTypeInt) || is(defined->type, Code::OpTypeBool))) {
    return std::nullopt;
  }
  switch (defined->op) {
    case Code::OpConstant:
    case Code::OpSpecConstant:
      if (defined->operands().size() > 2) return std::nullopt;
      return (*defined)[0] | (defined->operands().size() == 2 ? uint64_t{(*defined)[1]} << 32 : 0);
    case Code::OpConstantTrue:
    case Code::OpSpecConstantTrue:
      return 1;
    case Code::OpConstantFalse:
    case Code::OpSpecConstantFalse:
    case Code::OpConstantNull:
      return 0;
    default:
      return std::nullopt;
  }
}

std::span<const Instruction* const> Module::decorations(Id id) const {
  const auto found = decorations_.find(id);
  return found != decorations_.end() ? found->second : std::span<const Instruction* const>();
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration kind) const {
  for (const Instruction* each : decorations(id)) {
    if ((*each)[1] == static_cast<uint32_t>(kind)) return each->operands().size() > 2 ? (*each)[2] : 0;
  }
  return std::nullopt;
}

bool Module::is_passed_by_value(Id parameter) const {
  return std::ranges::any_of(decorations(parameter), [](const Instruction* each) {
    return (*each)[1] == static_cast<uint32_t>(spv::Decoration::FuncParamAttr) &&
           (*each)[2] == static_cast<uint32_t>(spv::FunctionParameterAttribute::ByVal);
  });
}

std::string Module::name_of(Id id) const {
  if (const auto named = names_.find(id); named != names_.end()) return named->second->text(1);
  for (const Instruction* each : decorations(id)) {
    if ((*each)[1] == static_cast<uint32_t>(spv::Decoration::LinkageAttributes)) return each->text(2);
  }
  return "";
}

std::string_view Module::library_name(const Instruction& instruction) const {
  const bool is_opencl = instruction.op == Code::OpExtInst && instruction[0] == opencl_set_;
  return is_opencl ? opencl_instruction_name(instruction[1]) : "";
}

bool Module::is_commentary(const Instruction& instruction) const {
  if (instruction.op == Code::OpLine || instruction.op == Code::OpNoLine) return true;
  if (instruction.op != Code::OpExtInst && instruction.op != Code::OpExtInstImport) return false;
  const Id set = instruction.op == Code::OpExtInst ? instruction[0] : instruction.result;
  return std::ranges::count(commentary_sets_, set) > 0;
}

}  // namespace clvet::compiler::spirv
