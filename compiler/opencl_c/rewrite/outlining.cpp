#include "compiler/opencl_c/rewrite/outlining.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace clvet::compiler {
namespace {

// The unit is the code of one bounds check, which takes PoCL about 10 ms.
constexpr double kRoomForAccesses = 80;
constexpr double kSizeOfObservedAccess = 6;
constexpr double kRoomForOtherChecks = 48;  // at each depth of loops

}  // namespace

double size_of_checks(uint32_t site, const TwinPlan& plan, const Rewriter& rewriter) {
  if (rewriter.is_observed(site)) return kSizeOfObservedAccess;
  return plan.checks_bounds(site) ? 1 : 0;
}

void Outlining::choose_sites(const Rewriter& rewriter) {
  if (!plan_.request.is_for_pocl()) return;
  occurrences_ = count_occurrences(plan_);
  const auto occurrence_of = [&](uint32_t site) { return occurrences_.lookup(plan_.catalog.site(site).expression); };
  std::vector<uint32_t> sites = plan_.info.sites;
  std::ranges::stable_sort(sites, std::greater(), [&](uint32_t site) { return occurrence_of(site).loop_depth; });

  double room = kRoomForAccesses;
  for (const uint32_t site : sites) {
    const double size_of_one = size_of_checks(site, plan_, rewriter);
    if (size_of_one == 0) continue;
    const double size = occurrence_of(site).copies * size_of_one;
    if (size <= room) {
      room -= size;
    } else {
      sites_.insert(site);
    }
  }
  if (!sites_.empty()) plan_.library.require("outlining");
}

// A routine takes the context's address. Until one does, the context is in registers and these checks are cheap.
Code Outlining::name_at(const clang::Stmt& place, const DeviceFunction& function) {
  if (sites_.empty()) return function.name;
  const auto [is_in_place, is_new] = is_in_place_.try_emplace(&place, false);
  if (is_new) {
    const Occurrence occurrence = occurrences_.lookup(&place);
    double& used = size_by_loop_depth_[occurrence.loop_depth];
    const double size = occurrence.copies * function.size;
    is_in_place->second = used + size <= kRoomForOtherChecks;
    if (is_in_place->second) used += size;
  }
  return is_in_place->second ? function.name : routine_for(function);
}

Code Outlining::routine_for(const DeviceFunction& function) {
  Code parameters = "__CLV_CONTEXT";
  std::vector<Piece> arguments{"__clv"};
  for (const Code& type : function.parameter_types) {
    const Code name = fmt::format("__clv_x{}", arguments.size());
    parameters += fmt::format(", {} {}", type, name);
    arguments.emplace_back(name);
  }
  const Code call = call_statement(function.name, arguments);
  return plan_.library.add_routine(function.result_type, parameters,
                                   function.result_type == "void" ? call : "return " + call);
}

}  // namespace clvet::compiler
