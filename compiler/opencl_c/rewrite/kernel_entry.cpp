#include "compiler/opencl_c/rewrite/kernel_entry.hpp"

#include <fmt/format.h>

#include "common/kernel/twin_abi.hpp"

namespace clvet::compiler {
namespace {

Code argument_word(uint32_t index) { return fmt::format("__clv_given.words[{}]", index); }

Code written_shadow_name(uint32_t number) { return fmt::format("__clv_written{}", number); }

// A call costs every work-item of a GPU registers, even if it is never made. Many copies of the code cost more.
bool inlines_reports(const TwinRequest& request) {
  constexpr size_t kMostSites = 8;
  return request.is_for_gpu && request.deep == DeepChecks() && request.checked_sites.size() <= kMostSites;
}

Code parameter_object(const TwinPlan& plan, uint32_t number) {
  const Parameter& parameter = plan.info.parameters[number];
  const Code variable = parameter_object_name(number);
  const uint32_t first = plan.first_word_of(number);
  const Code size = argument_word(first + twin_abi::kSize);
  switch (parameter.kind) {
    case ParameterKind::image:
      return declaration("__clv_object", variable, call_to("__clv_make", {0, 0, number})) + "\n";
    case ParameterKind::sampler:
      return declaration("__clv_object", variable, call_to("__clv_make", {0, size, number})) + "\n";
    case ParameterKind::pointer: {
      const Code object = call_to(
          "__clv_argument", {call_to("__clv_address", {parameter.name}), size,
                             argument_word(first + twin_abi::kBeforeAndFlags), object_id(number, parameter.space)});
      return "__clv_object " + variable + ";\n" + register_object(plan, number, parameter.space, variable, object);
    }
    default:
      return "";
  }
}

}  // namespace

Code parameter_object_name(unsigned index) { return fmt::format("__clv_a{}", index); }

Code object_id(uint32_t number, AddressSpace space) {
  return fmt::format("{:#x}u", number | static_cast<uint32_t>(space) << twin_abi::kSpaceShift);
}

Code register_object(const TwinPlan& plan, uint32_t number, AddressSpace space, const Code& variable,
                     const Code& object) {
  Code code = variable + " = " + object + ";\n";
  if (plan.source.objects[number].granule != 0) {
    const bool is_local = space == AddressSpace::local;
    std::vector<Piece> arguments{variable, is_local ? "__clv->group" : "0", "__clv_scratch",
                                 is_local ? "__clv_scratch" : written_shadow_name(number)};
    for (uint32_t i = twin_abi::kStamps; i < twin_abi::kDeepObjectWords; ++i) {
      arguments.emplace_back(argument_word(plan.first_word_of(number) + i));
    }
    code += variable + " = " + call_to("__clv_with_shadows", arguments) + ";\n";
  }
  if (plan.source.looks_up_pointers) {
    code += fill_in("__clv->known[$number] = $object;\n", {{"number", number}, {"object", variable}});
  }
  return code;
}

Code hidden_parameters(const TwinPlan& plan) {
  Code text = "__global uint* __clv_report_buffer, __clv_arguments __clv_given";
  if (plan.source.looks_up_pointers)
    text += ", __global const ulong* __clv_table, __global const ulong* __clv_amendments";
  if (!plan.source.has_shadows) return text;
  text += ", __global uchar* __clv_scratch";
  for (uint32_t i = 0; i < plan.info.parameters.size(); ++i) {
    if (twin_abi::has_written_shadow(plan.info.parameters[i])) text += ", __global uchar* " + written_shadow_name(i);
  }
  return text;
}

Code context_setup(const TwinPlan& plan) {
  Code code = fill_in(
      "__clv_context __clv_state;\n"
      "__CLV_CONTEXT = &__clv_state;\n"
      "__clv_begin(__clv, __clv_report_buffer + $offset);\n",
      {{"offset", argument_word(twin_abi::kReportOffset)}});
  if (plan.source.looks_up_pointers) {
    code += fill_in(
        "__clv_object __clv_known[__CLV_OBJECTS + 1];\n"
        "__clv_allocations __clv_svm = {__clv_table, __clv_amendments, $count, $amended, $stale};\n"
        "__clv_begin_lookup(__clv, __clv_known, __clv_svm, "
        "__CLV_LENIENT_SPACES | ($any_address != 0 ? 1u << __CLV_SPACE_GLOBAL : 0));\n",
        {{"count", argument_word(twin_abi::kAllocationCount)},
         {"amended", argument_word(twin_abi::kAmendedCount)},
         {"stale", argument_word(twin_abi::kStaleCount)},
         {"any_address", argument_word(twin_abi::kAnyAddressIsValid)}});
  }
  if (plan.source.has_shadows) {
    code += fill_in("__clv_begin_shadows(__clv, (uint)$bits);\n", {{"bits", argument_word(twin_abi::kItemBits)}});
  }
  return code;
}

Code parameter_objects(const TwinPlan& plan) {
  Code code;
  for (uint32_t i = 0; i < plan.info.parameters.size(); ++i) code += parameter_object(plan, i);
  return code;
}

Code prelude(const TwinPlan& plan, const clang::ASTContext& context) {
  Code code = macro_definition("SLOTS", plan.source.slots.size());
  code += macro_definition("OBJECTS", plan.source.objects.size());
  code += macro_definition("ARGUMENT_WORDS", plan.first_word_of(UINT32_MAX));
  code += macro_definition("LENIENT_SPACES", plan.lenient_spaces);
  code += macro_definition("GENERIC", context.getLangOpts().OpenCLGenericAddressSpace);
  code += macro_definition("BY_ATOMICS", plan.request.shadow_by_atomics);
  code += macro_definition("UNEVEN_GROUPS", plan.request.uneven_groups);
  code += macro_definition("EXPORTS_FUNCTIONS", plan.exports_functions());
  code += macro_definition("INLINES_REPORTS", inlines_reports(plan.request));
  return code + plan.library.text();
}

}  // namespace clvet::compiler
