#include "compiler/rewrite/prelude.hpp"

#include <fmt/core.h>

#include "common/kernel/twin_abi.hpp"
#include "compiler/rewrite/function_rewriter.hpp"

namespace clvet::compiler {
namespace {

namespace abi = twin_abi;

constexpr const char* kObjectsSource =
#include "objects.cl.inc"
    ;
constexpr const char* kBoundsSource =
#include "bounds.cl.inc"
    ;
constexpr const char* kLookupSource =
#include "lookup.cl.inc"
    ;
constexpr const char* kShadowsSource =
#include "shadows.cl.inc"
    ;
constexpr const char* kWrittenSource =
#include "written.cl.inc"
    ;
constexpr const char* kExecutionSource =
#include "execution.cl.inc"
    ;

// The values that Clang and the layer give a sampler's bits.
constexpr uint32_t kSamplerNormalized = 0x1;
constexpr uint32_t kSamplerAddressing = 0xe;
constexpr uint32_t kSamplerLinear = 0x20;

template <class Number>
std::string define(const char* name, Number value) {
  return fmt::format("#define __CLV_{} {}u\n", name, static_cast<uint32_t>(value));
}

std::string report_macros() {
  using abi::Kind;
  return define("KINDS", abi::kKinds) + define("HEADER_WORDS", sizeof(abi::Header) / sizeof(uint32_t)) +
         define("LOCAL_SIZE_WORD", offsetof(abi::Header, local_size) / sizeof(uint32_t)) +
         define("FIRST_RECORDS", abi::kFirstRecords) + define("BETTER_RECORDS", abi::kBetterRecords) +
         define("FUNCTION_END", abi::kFunctionEnd) + define("KIND_OUT_OF_BOUNDS", Kind::out_of_bounds) +
         define("KIND_MISALIGNED", Kind::misaligned) + define("KIND_FORBIDDEN", Kind::forbidden) +
         define("KIND_UNDECLARED_SVM", Kind::undeclared_svm) + define("KIND_RACE", Kind::race) +
         define("KIND_SAME_VALUE_RACE", Kind::same_value_race) + define("KIND_UNINITIALIZED", Kind::uninitialized) +
         define("KIND_DIVERGENCE", Kind::divergence) + define("KIND_COPY_NEVER_WAITED", Kind::copy_never_waited) +
         define("KIND_COPY_RANGE_TOUCHED", Kind::copy_range_touched) +
         define("KIND_COPY_ARGUMENTS_DIFFER", Kind::copy_arguments_differ) +
         define("KIND_DIVISION_BY_ZERO", Kind::division_by_zero) +
         define("KIND_NON_FINITE_STORE", Kind::non_finite_store) +

         define("KIND_TOO_MANY_BARRIERS", Kind::too_many_barriers);
}

std::string object_macros() {
  return define("NUMBER_MASK", abi::kNumberMask) + define("NO_OBJECT", abi::kNoObject) +
         define("UNTRACED", abi::kUntraced) + define("UNBOUNDED", abi::kUnbounded) +
         define("ALLOCATION", abi::kAllocation) + define("NO_READ", abi::kNoRead) + define("NO_WRITE", abi::kNoWrite) +
         define("UNDECLARED", abi::kUndeclared) + define("SPACE_SHIFT", abi::kSpaceShift) +
         define("FLAGS_SHIFT", abi::kFlagsShift) + define("ALLOCATION_WORDS", abi::kAllocationWords) +
         define("SPACE_PRIVATE", AddressSpace::private_) + define("SPACE_GLOBAL", AddressSpace::global) +
         define("SPACE_CONSTANT", AddressSpace::constant) + define("SPACE_LOCAL", AddressSpace::local) +
         define("SPACE_GENERIC", AddressSpace::generic) + define("SAMPLER_NORMALIZED", kSamplerNormalized) +
         define("SAMPLER_ADDRESSING", kSamplerAddressing) + define("SAMPLER_LINEAR", kSamplerLinear);
}

std::string stamp_macros() {
  return define("STAMP_SLOT_SHIFT", abi::kStampSlotShift) + define("STAMP_ATOMIC_SHIFT", abi::kStampAtomicShift) +
         define("STAMP_HASH_SHIFT", abi::kStampHashShift) + define("READER_ITEM_BITS", abi::kReaderItemBits) +
         fmt::format("#define __CLV_STAMP_CLOCK_MASK {}UL\n", abi::kStampClockMask);
}

std::string word(uint32_t index) { return fmt::format("__clv_given.words[{}]", index); }

std::string written_parameter(uint32_t number) { return fmt::format("__clv_written{}", number); }

std::string introduce_parameter(const TwinPlan& plan, uint32_t number) {
  const Parameter& parameter = plan.info.parameters[number];
  const std::string holder = parameter_object_name(number);
  const uint32_t first = plan.first_word_of(number);
  switch (parameter.kind) {
    case ParameterKind::image:
      return fmt::format("__clv_object {} = __clv_make(0, 0, {});\n", holder, number);
    case ParameterKind::sampler:
      return fmt::format("__clv_object {} = __clv_make(0, {}, {});\n", holder, word(first + abi::kSize), number);
    case ParameterKind::pointer: {
      const std::string object =
          fmt::format("__clv_argument(__clv_address({}), {}, {}, {})", parameter.name, word(first + abi::kSize),
                      word(first + abi::kBeforeAndFlags), object_id(number, parameter.space));
      return fmt::format("__clv_object {};\n", holder) +
             introduce_object(plan, number, parameter.space, holder, object);
    }
    default:
      return "";
  }
}

}  // namespace

std::string object_id(uint32_t number, AddressSpace space) {
  return fmt::format("{:#x}u", number | static_cast<uint32_t>(space) << abi::kSpaceShift);
}

std::string introduce_object(const TwinPlan& plan, uint32_t number, AddressSpace space, const std::string& holder,
                             const std::string& object) {
  std::string code = fmt::format("{} = {};\n", holder, object);
  if (plan.source.objects[number].granule != 0) {
    const bool is_local = space == AddressSpace::local;
    code += fmt::format("{0} = __clv_with_shadows({0}, {1}, __clv_scratch, {2}", holder,
                        is_local ? "__clv->group" : "0", is_local ? "__clv_scratch" : written_parameter(number));
    for (uint32_t i = abi::kStamps; i < abi::kDeepObjectWords; ++i) code += ", " + word(plan.first_word_of(number) + i);
    code += ");\n";
  }
  if (plan.source.looks_up_pointers) code += fmt::format("__clv->known[{}] = {};\n", number, holder);
  return code;
}

std::string hidden_parameters(const TwinPlan& plan) {
  std::string text = "__global uint* __clv_report_buffer, __clv_arguments __clv_given";
  if (plan.source.looks_up_pointers) text += ", __global const ulong* __clv_allocations";
  if (!plan.source.has_shadows) return text;
  text += ", __global uchar* __clv_scratch";
  for (uint32_t i = 0; i < plan.info.parameters.size(); ++i) {
    if (abi::has_written_shadow(plan.info.parameters[i])) text += ", __global uchar* " + written_parameter(i);
  }
  return text;
}

std::string kernel_prologue(const TwinPlan& plan) {
  std::string code = "__clv_context __clv_state;\n__CLV_CONTEXT = &__clv_state;\n";
  code += fmt::format("__clv_begin(__clv, __clv_report_buffer + {});\n", word(abi::kReportOffset));
  if (plan.source.looks_up_pointers) {
    code += "__clv_object __clv_known[__CLV_OBJECTS + 1];\n";
    code += fmt::format(
        "__clv_begin_lookup(__clv, __clv_known, __clv_allocations, {}, "
        "__CLV_LENIENT_SPACES | ({} != 0 ? 1u << __CLV_SPACE_GLOBAL : 0));\n",
        word(abi::kAllocationCount), word(abi::kAnyAddressIsValid));
  }
  if (plan.source.has_shadows) code += fmt::format("__clv_begin_shadows(__clv, (uint){});\n", word(abi::kItemBits));
  if (plan.votes()) code += "__local uint __clv_ballot[2];\n__clv->ballot = __clv_ballot;\n";
  if (plan.tracks_copies) {
    code += "__clv_copy __clv_copies[__CLV_MOST_COPIES];\n__clv->copies = __clv_copies;\n__clv->copy_count = 0;\n";
  }
  for (uint32_t i = 0; i < plan.info.parameters.size(); ++i) code += introduce_parameter(plan, i);
  return code;
}

std::string prelude(const TwinPlan& plan, const clang::ASTContext& context) {
  const TwinSource& source = plan.source;
  std::string text = report_macros() + object_macros() + stamp_macros();
  text += define("SLOTS", source.slots.size()) + define("OBJECTS", source.objects.size()) +
          define("ARGUMENT_WORDS", plan.first_word_of(UINT32_MAX)) + define("LOOKUP", source.looks_up_pointers) +
          define("LENIENT_SPACES", plan.lenient_spaces) +
          define("GENERIC", context.getLangOpts().OpenCLGenericAddressSpace) + define("SHADOWS", source.has_shadows) +
          define("BY_ATOMICS", plan.request.shadow_by_atomics) + define("UNEVEN_GROUPS", plan.request.uneven_groups) +
          define("VOTES", plan.votes()) + define("COPIES", plan.tracks_copies);
  text += kObjectsSource;
  text += kBoundsSource;
  if (source.looks_up_pointers) text += kLookupSource;
  if (source.has_shadows) text.append(kShadowsSource).append(kWrittenSource);
  if (plan.votes() || plan.tracks_copies || plan.request.deep.non_finite) text += kExecutionSource;
  for (const std::string& helper : plan.helpers) text += helper;
  return text;
}

}  // namespace clvet::compiler
