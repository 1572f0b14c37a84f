#include "compiler/spirv/catalog/debug_info.hpp"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <cctype>

#include "common/base/text.hpp"

namespace clvet::compiler::spirv {
namespace {

// All the sets number their common instructions alike. The operands start after the set and the number.
constexpr size_t kFirst = 2;
constexpr int kDeepestInlining = 256;

bool is_library_file(std::string_view path) {
  const auto lies_in = [&](std::string_view folder) { return path.find(folder) != std::string_view::npos; };
  return path.starts_with("/usr/include/") || lies_in("/include/sycl/") || lies_in("/include/c++/") ||
         lies_in("/lib/clang/") || lies_in("/libdevice/");
}

/// Gives the length of text such as "cells[i].mass" or "load(p, 3)".
size_t length_of_operand(std::string_view text) {
  size_t length = 0;
  for (int depth = 0; length < text.size(); ++length) {
    const char letter = text[length];
    if (letter == '[' || letter == '(') {
      ++depth;
    } else if (depth > 0) {
      depth -= letter == ']' || letter == ')';
    } else if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '_' && letter != '.') {
      break;
    }
  }
  return std::min(std::max<size_t>(length, 1), text.size());
}

}  // namespace

DebugInfo::DebugInfo(const Module& module, SourceReader read_source)
    : module_(module), read_source_(std::move(read_source)) {
  for (const Instruction& instruction : module.globals()) {
    if (debug_instruction(instruction.result) == nullptr) continue;
    if (instruction[1] == NonSemanticShaderDebugInfo100DebugGlobalVariable) {
      variables_[instruction[kFirst + 7]] = &instruction;
    }
  }
  for (const Function& function : module.functions()) read_function(function);
}

const Instruction* DebugInfo::debug_instruction(Id id) const {
  const Instruction* found = module_.find(id);
  const bool is_debug = found != nullptr && found->op == Code::OpExtInst && module_.is_commentary(*found) &&
                        lower_case(module_.set_of(*found)).find("debug") != std::string::npos;
  return is_debug ? found : nullptr;
}

// The non-semantic sets have a constant wherever the others have a literal.
uint32_t DebugInfo::number(const Instruction& debug, size_t operand) const {
  const uint32_t word = debug[kFirst + operand];
  return module_.set_of(debug).starts_with("NonSemantic.") ? module_.constant(word).value_or(0) : word;
}

/// `source` is a string, a source or a scope.
Location DebugInfo::locate(Id source, uint32_t line, uint32_t column) const {
  for (int steps = 0; steps < 2 && debug_instruction(source) != nullptr; ++steps) {
    const Instruction& holder = module_[source];
    const bool is_third = holder[1] == NonSemanticShaderDebugInfo100DebugFunction ||
                          holder[1] == NonSemanticShaderDebugInfo100DebugCompilationUnit;
    source = holder.operands().size() > kFirst ? holder[kFirst + (is_third ? 2 : 0)] : 0;
  }
  if (line == 0 || !module_.is(source, Code::OpString)) return {};
  return {source, line, column, !is_library_file(module_[source].text(0))};
}

Location DebugInfo::in_users_code(Location innermost, Id inlined_at) const {
  Location location = innermost;
  for (int depth = 0; !location.is_users && depth < kDeepestInlining; ++depth) {
    const Instruction* call = debug_instruction(inlined_at);
    if (call == nullptr || (*call)[1] != NonSemanticShaderDebugInfo100DebugInlinedAt) break;
    const bool has_column = module_.set_of(*call).ends_with(".200");
    const size_t scope = kFirst + (has_column ? 2 : 1);
    location = locate((*call)[scope], number(*call, 0), has_column ? number(*call, 1) : 0);
    inlined_at = call->operands().size() > scope + 1 ? (*call)[scope + 1] : 0;
  }
  return location.is_users ? location : innermost;
}

void DebugInfo::read_function(const Function& function) {
  Location line;
  Id inlined_at = 0;
  for (const Instruction& instruction : function.instructions) {
    if (instruction.op == Code::OpLine) line = locate(instruction[0], instruction[1], instruction[2]);
    if (instruction.op == Code::OpNoLine) line = {};
    if (!module_.is_commentary(instruction)) {
      const Location location = in_users_code(line, inlined_at);
      if (location.line != 0) locations_[&instruction] = location;
    }
    if (debug_instruction(instruction.result) == nullptr) continue;
    switch (instruction[1]) {
      case NonSemanticShaderDebugInfo100DebugLine:
        line = locate(instruction[kFirst], number(instruction, 1), number(instruction, 3));
        break;
      case NonSemanticShaderDebugInfo100DebugNoLine:
        line = {};
        break;
      case NonSemanticShaderDebugInfo100DebugScope:
      case NonSemanticShaderDebugInfo100DebugNoScope:
        inlined_at = instruction.operands().size() > kFirst + 1 ? instruction[kFirst + 1] : 0;
        break;
      case NonSemanticShaderDebugInfo100DebugDeclare:
      case NonSemanticShaderDebugInfo100DebugValue:
        if (const Instruction* variable = debug_instruction(instruction[kFirst])) {
          variables_.try_emplace(instruction[kFirst + 1], variable);
        }
        break;
      default:
        break;
    }
  }
}

Location DebugInfo::location_of(const Instruction& instruction) const {
  const auto found = locations_.find(&instruction);
  return found != locations_.end() ? found->second : Location();
}

std::string DebugInfo::name_of(Id id) const {
  const auto found = variables_.find(id);
  const Id name = found != variables_.end() && found->second->operands().size() > kFirst ? (*found->second)[kFirst] : 0;
  const std::string text = module_.is(name, Code::OpString) ? module_[name].text(0) : "";
  return text.empty() ? module_.name_of(id) : text;
}

Location DebugInfo::declaration_of(Id variable) const {
  const auto found = variables_.find(variable);
  if (found == variables_.end() || found->second->operands().size() <= kFirst + 4) return {};
  return locate((*found->second)[kFirst + 2], number(*found->second, 3), 0);
}

SourceSpan DebugInfo::span_of(Location location) {
  if (location.line == 0) return {};
  SourceSpan span{
      .file = module_[location.file].text(0), .line = location.line, .column = std::max(location.column, 1U)};
  const auto [lines, is_new] = lines_.try_emplace(location.file);
  if (is_new) {
    const std::string text = read_source_(span.file);
    for (const std::string_view line : split(text, '\n')) lines->second.emplace_back(line.substr(0, line.find('\r')));
  }
  if (span.line > lines->second.size()) return span;
  const std::string& text = lines->second[span.line - 1];
  if (text.size() > SourceSpan::kLongestQuotedLine || span.column > text.size()) return span;
  span.line_text = text;
  if (location.column == 0 && !trimmed(text).empty()) span.column = trimmed(text).data() - text.data() + 1;
  span.length = location.column == 0 ? trimmed(text).size() : length_of_operand(text.substr(span.column - 1));
  return span;
}

}  // namespace clvet::compiler::spirv
