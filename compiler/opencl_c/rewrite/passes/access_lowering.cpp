#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {

bool AccessLowering::is_instrumented(uint32_t site) const {
  return plan_.checks_bounds(site) || rewriter_.is_observed(site);
}

void AccessLowering::locate(MemoryAccess& access, const Code& object, const Code& address) {
  const AccessSite& site = plan_.site(access.site);
  access.slot = std::to_string(plan_.slot_of(access.site));
  access.object = rewriter_.fresh_name("o");
  access.address = rewriter_.fresh_name("at");
  access.setup += declaration("ulong", access.address, address) + declaration("__clv_object", access.object, object);
  if (access.is_outlined) {
    const Code number = std::exchange(access.slot, rewriter_.fresh_name("slot"));
    access.setup += declaration("uint", access.slot, number);
    access.variables = {{"uint", access.slot}, {"ulong", access.address}, {"__clv_object", access.object}};
  }
  if (plan_.source.looks_up_pointers) {
    access.setup += access.object + " = " +
                    call_statement("__clv_resolve", {"__clv", access.object, static_cast<int>(site.space),
                                                     access.address, std::max<uint64_t>(site.width, 1)});
  }
}

void AccessLowering::let_passes_prepare(MemoryAccess& access) {
  for (Pass& pass : rewriter_.passes()) pass.prepare(access);
}

Code AccessLowering::condition_for(const MemoryAccess& access) {
  for (Pass& pass : rewriter_.passes()) {
    if (std::optional<Code> code = pass.condition(access)) return std::move(*code);
  }
  return "true";
}

Code AccessLowering::notify_read(const MemoryAccess& access, const Code& value) {
  if (!rewriter_.is_observed(access.site)) return "";
  const AccessedValue loaded{value, value_size(access)};
  Code code;
  for (const AccessedRange& range : ranges_of(access, loaded.size))
    code += rewriter_.emit(&Pass::on_read, access, range);
  return code + rewriter_.emit(&Pass::on_value, access, loaded, /*is_stored=*/false);
}

Code AccessLowering::notify_write(const MemoryAccess& access, const Code& value) {
  if (!rewriter_.is_observed(access.site)) return "";
  const AccessedValue stored{value, value_size(access)};
  Code code;
  for (const AccessedRange& range : ranges_of(access, plan_.site(access.site).width)) {
    code += rewriter_.emit(&Pass::on_write, access, range, stored);
  }
  return code + rewriter_.emit(&Pass::on_value, access, stored, /*is_stored=*/true);
}

// The value of a three-lane vector ends before its size does.
uint64_t AccessLowering::value_size(const MemoryAccess& access) const {
  const AccessSite& site = plan_.site(access.site);
  if (!access.lanes.empty()) return access.lanes.size() * site.type.lane_size;
  const auto* vector = plan_.catalog.site(access.site).expression->getType()->getAs<clang::VectorType>();
  return vector && vector->getNumElements() == 3 && site.builtin.empty() ? 3 * site.type.lane_size : site.width;
}

std::vector<AccessedRange> AccessLowering::ranges_of(const MemoryAccess& access, uint64_t whole_width) const {
  const AccessSite& site = plan_.site(access.site);
  const auto range_at = [&](uint64_t offset, uint64_t width) {
    return AccessedRange{access.address + " + " + std::to_string(offset), width};
  };
  if (access.lanes.empty()) return {range_at(0, whole_width)};
  const uint32_t lane_size = site.type.lane_size;
  if (access.lanes.size() * lane_size == site.width) return {range_at(0, site.width)};
  std::vector<AccessedRange> ranges;
  const uint32_t lowest = std::ranges::min(access.lanes);
  for (const uint32_t lane : access.lanes) ranges.push_back(range_at((lane - lowest) * lane_size, lane_size));
  return ranges;
}

unsigned argument_number(const clang::CallExpr& call, const clang::Expr* argument) {
  return std::find(call.getArgs(), call.getArgs() + call.getNumArgs(), argument) - call.getArgs();
}

Code call_with(const clang::CallExpr& call, const std::vector<Code>& arguments) {
  return call_to(callee_name(call), std::vector<Piece>(arguments.begin(), arguments.end()));
}

// Numbers are held in the type that the call converts them to, so the same overload is chosen.
std::vector<Code> evaluate_arguments(Rewriter& rewriter, const clang::CallExpr& call, Code& setup) {
  std::vector<Code> arguments;
  for (const clang::Expr* argument : call.arguments()) {
    const clang::QualType type = argument->getType();
    if (!type->isPointerType() && number_type_name(type, rewriter.context()).empty()) {
      arguments.push_back(rewriter.render(argument));
      continue;
    }
    const Code& variable = arguments.emplace_back(rewriter.fresh_name("v"));
    setup += declaration(rewriter.value_type(*pointer_as_written(argument)), variable, rewriter.render(argument));
  }
  return arguments;
}

}  // namespace clvet::compiler
