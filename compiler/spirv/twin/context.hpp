// Defines what the functions of a twin hand to each other. All numbers have 64 bits.
#pragma once

#include "common/kernel/twin_abi.hpp"
#include "compiler/spirv/twin/builder.hpp"

namespace clvet::compiler::spirv {

/// An origin travels beside a pointer. It holds an offset and not a base, so that no cast has to change it.
struct Origin {
  static Origin load(Operand words) { return {words[0].load(), words[1].load(), words[2].load()}; }
  static Origin parameters_of(Body& body) {
    const Id word = body.declarations.integer(64);
    return {body.parameter(word), body.parameter(word), body.parameter(word)};
  }

  void store(Operand words) const {
    for (uint64_t index = 0; const Operand& part : parts()) words[index++].store(part);
  }
  std::array<Operand, 3> parts() const { return {offset, size, id}; }
  Operand holds(Operand width) const { return size >= width && offset <= size - width; }

  Operand offset;
  Operand size;
  Operand id;  // twin_abi describes its low 32 bits.
};

inline Origin either(Operand condition, const Origin& first, const Origin& second) {
  return {condition.select(first.offset, second.offset), condition.select(first.size, second.size),
          condition.select(first.id, second.id)};
}

inline constexpr uint32_t kOriginWords = 3;
/// The object was found by an address, so a pointer that had left its own object may have been mistaken.
inline constexpr uint64_t kGuessed = uint64_t{1} << 32;
/// That address was the object's first.
inline constexpr uint64_t kGuessedAtBase = uint64_t{1} << 33;

/// Each work-item has these private words.
enum StateWord : uint32_t {
  kTripsSinceSkip,                             // It is 0 until a bad access has been skipped.
  kReturnedOrigin,                             // This belongs to the pointer that a function returns.
  kReported = kReturnedOrigin + kOriginWords,  // From here each slot has a bit, so that work-items are counted once.
};

/// Holds the pointers through which a twin's code reaches its report and its state.
struct Context {
  static Context parameters_of(Body& body, bool looks_up_pointers) {
    Declarations& declared = body.declarations;
    const Id private_words = declared.pointer(spv::StorageClass::Function, declared.integer(64));
    const Id global_words = declared.pointer(spv::StorageClass::CrossWorkgroup, declared.integer(64));
    Context context{body.parameter(report_type(declared)), body.parameter(private_words)};
    if (!looks_up_pointers) return context;
    context.known = body.parameter(private_words);
    context.table = body.parameter(global_words);
    context.amendments = body.parameter(global_words);
    return context;
  }
  static Id report_type(Declarations& declared) {
    return declared.pointer(spv::StorageClass::CrossWorkgroup, declared.integer(32));
  }

  std::vector<Operand> followed_by(std::vector<Operand> arguments) const {
    if (known.id != 0) arguments.insert(arguments.begin(), {known, table, amendments});
    arguments.insert(arguments.begin(), {report, state});
    return arguments;
  }

  Operand report;
  Operand state;
  Operand known;  // Only a twin that looks up pointers has this and the next two.
  Operand table;
  Operand amendments;
};

}  // namespace clvet::compiler::spirv
