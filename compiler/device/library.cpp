#include "compiler/device/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <stdexcept>

#include "common/kernel/sampler_bits.hpp"
#include "common/kernel/twin_abi.hpp"

namespace clvet::compiler {
namespace {

struct Module {
  std::string_view name;
  std::string_view source;
};

constexpr std::array kModules{
#include "device_modules.inc"
};

template <class Number>
Code define(std::string name, Number value) {
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return macro_definition(name, static_cast<uint32_t>(value));
}

Code report_macros() {
  Code macros = define("KINDS", twin_abi::kKinds) +
                define("HEADER_WORDS", sizeof(twin_abi::Header) / sizeof(uint32_t)) +
                define("LOCAL_SIZE_WORD", offsetof(twin_abi::Header, local_size) / sizeof(uint32_t)) +
                define("SKIPPED_WORD", offsetof(twin_abi::Header, has_skipped) / sizeof(uint32_t)) +
                define("STOPPED_WORD", offsetof(twin_abi::Header, has_stopped) / sizeof(uint32_t)) +
                define("ZERO_WORD", offsetof(twin_abi::Header, zero) / sizeof(uint32_t)) +
                define("FIRST_RECORDS", twin_abi::kFirstRecords) + define("BETTER_RECORDS", twin_abi::kBetterRecords) +
                define("FUNCTION_END", twin_abi::kFunctionEnd);
#define CLVET_ROW(name, first, second) macros += define("KIND_" #name, twin_abi::Kind::name);
  CLVET_REPORT_KINDS(CLVET_ROW)
#undef CLVET_ROW
  return macros;
}

Code object_macros() {
  return define("NUMBER_MASK", twin_abi::kNumberMask) + define("NO_OBJECT", twin_abi::kNoObject) +
         define("UNTRACED", twin_abi::kUntraced) + define("UNBOUNDED", twin_abi::kUnbounded) +
         define("ALLOCATION", twin_abi::kAllocation) + define("NO_READ", twin_abi::kNoRead) +
         define("NO_WRITE", twin_abi::kNoWrite) + define("UNDECLARED", twin_abi::kUndeclared) +
         define("SPACE_SHIFT", twin_abi::kSpaceShift) + define("FLAGS_SHIFT", twin_abi::kFlagsShift) +
         define("ALLOCATION_WORDS", twin_abi::kAllocationWords) + define("SPACE_PRIVATE", AddressSpace::private_) +
         define("SPACE_GLOBAL", AddressSpace::global) + define("SPACE_CONSTANT", AddressSpace::constant) +
         define("SPACE_LOCAL", AddressSpace::local) + define("SPACE_GENERIC", AddressSpace::generic) +
         define("SAMPLER_NORMALIZED", sampler_bits::kNormalizedCoordinates) +
         define("SAMPLER_ADDRESSING", sampler_bits::kAddressMask) +
         define("SAMPLER_LINEAR", sampler_bits::kFilterLinear);
}

Code stamp_macros() {
  return define("STAMP_SLOT_SHIFT", twin_abi::kStampSlotShift) +
         define("STAMP_ATOMIC_SHIFT", twin_abi::kStampAtomicShift) +
         define("STAMP_HASH_SHIFT", twin_abi::kStampHashShift) + define("READER_ITEM_BITS", twin_abi::kReaderItemBits) +
         define("NEEDS_SMALLER_GROUPS", twin_abi::kNeedsSmallerGroups) +
         fmt::format("#define __CLV_STAMP_CLOCK_MASK {}UL\n", twin_abi::kStampClockMask);
}

}  // namespace

Code macro_definition(std::string_view name, uint32_t value) {
  return fmt::format("#define __CLV_{} {}u\n", name, value);
}

void DeviceLibrary::require(std::string_view module) {
  const size_t index = std::ranges::find(kModules, module, &Module::name) - kModules.begin();
  if (index == kModules.size()) throw std::logic_error(fmt::format("the device library has no {}.cl", module));
  if (std::ranges::find(modules_, index) == modules_.end()) modules_.push_back(index);
}

Code DeviceLibrary::add_routine(const Code& result_type, const Code& parameters, const Code& body) {
  const Code rest = fmt::format("({}) {{ {}}}\n", parameters, body);
  const auto [entry, is_new] =
      routine_names_.try_emplace(result_type + rest, fmt::format("__clv_routine{}", routine_names_.size()));
  if (is_new) routines_ += fmt::format("__CLV_OUTLINE {} {}{}", result_type, entry->second, rest);
  return entry->second;
}

Code DeviceLibrary::text() const {
  Code text = report_macros() + object_macros() + stamp_macros();
  for (const size_t index : modules_) text += define(fmt::format("HAS_{}", kModules[index].name), 1);
  for (const size_t index : modules_) text += kModules[index].source;
  for (const Code& definition : definitions_) text += definition;
  return text + routines_;
}

}  // namespace clvet::compiler
