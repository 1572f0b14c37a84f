// Reads the words of a SPIR-V module, and finds things in them by id.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "common/kernel/build_inputs.hpp"
#include "compiler/spirv/module/instruction.hpp"

namespace clvet::compiler::spirv {

struct Function {
  Id id() const { return instructions.front().result; }
  bool is_defined() const { return !body.empty(); }

  std::span<const Instruction> instructions;  // from OpFunction to OpFunctionEnd
  std::vector<const Instruction*> parameters;
  std::span<const Instruction> body;  // from the first label on, without the end
};

class Module {
 public:
  static constexpr size_t kHeaderWords = 5;
  static constexpr size_t kVersionWord = 1;
  static constexpr size_t kBoundWord = 3;

  /// The given values become the defaults of the specialization constants. Throws BadModule.
  Module(std::string_view bytes, const Specializations& specializations);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  std::span<const uint32_t> header() const { return std::span(words_).first(kHeaderWords); }
  /// Gives all that comes before the first function.
  std::span<const Instruction> globals() const { return std::span(instructions_).first(global_count_); }
  bool is_global(const Instruction& instruction) const { return &instruction < instructions_.data() + global_count_; }
  const std::vector<Function>& functions() const { return functions_; }
  uint32_t pointer_size() const { return pointer_size_; }
  bool has_capability(spv::Capability capability) const { return capabilities_.contains(capability); }

  /// These three give null or 0 for an id that no known instruction defines as such.
  const Instruction* find(Id id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }
  const Function* function(Id id) const;
  Id type_of(Id value) const { return find(value) != nullptr ? find(value)->type : 0; }
  bool is(Id id, Code op) const { return find(id) != nullptr && find(id)->op == op; }
  /// Throws BadModule where `find` gives null.
  const Instruction& operator[](Id id) const;

  /// Gives the bits of an integer or boolean constant, extended with zeros.
  std::optional<uint64_t> constant(Id id) const;

  /// Gives each OpDecorate that applies to the id, also by way of a group.
  std::span<const Instruction* const> decorations(Id id) const;
  /// Gives the decoration's first literal, or 0 if it has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind) const;
  bool is_passed_by_value(Id parameter) const;
  /// Gives the text of its OpName or of its linkage, or nothing.
  std::string name_of(Id id) const;

  /// Gives the name of the set that an OpExtInst belongs to.
  std::string set_of(const Instruction& extended) const { return (*this)[extended[0]].text(0); }
  /// Gives the name of an instruction of OpenCL.std, and nothing for any other.
  std::string_view library_name(const Instruction& instruction) const;
  /// Says whether the instruction only informs debuggers and other tools.
  bool is_commentary(const Instruction& instruction) const;

 private:
  void split_instructions();
  void index(const Instruction& instruction);
  void specialize(const Specializations& specializations);
  void split_functions();

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  size_t global_count_ = 0;
  std::vector<const Instruction*> definitions_;
  std::vector<Function> functions_;
  std::unordered_map<Id, size_t> function_numbers_;
  std::unordered_map<Id, std::vector<const Instruction*>> decorations_;
  std::unordered_map<Id, const Instruction*> names_;
  std::vector<Id> commentary_sets_;
  std::set<spv::Capability> capabilities_;
  Id opencl_set_ = 0;
  uint32_t pointer_size_ = 0;
};

}  // namespace clvet::compiler::spirv
