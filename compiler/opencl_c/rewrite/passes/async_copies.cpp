// Keeps each async copy pending until a wait names its event. It reports accesses to the ranges of a pending copy, and
// a copy that is still pending when the kernel ends, and a wait for the wrong events.
#include "compiler/opencl_c/analysis/copy_events.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

// An event's key is its variable's position in the source, with room below for the index into an array.
constexpr uint32_t kEventsPerVariable = 256;

class AsyncCopyCheck : public Pass {
 public:
  explicit AsyncCopyCheck(const PassContext& context) : Pass(context), events_(plan_events(plan_.functions)) {
    if (plan_.source.has_shadows) plan_.library.require("uninitialized");
    plan_.library.require("async_copies");
  }

  Code at_kernel_entry() override {
    return "__clv_copy __clv_copies[__CLV_MAX_COPIES];\n__clv->copies = __clv_copies;\n__clv->copy_count = 0;\n"
           "__clv->returned_events = 0;\n";
  }

  Code at_kernel_exit() override { return "__clv_report_pending_copies(__clv);\n"; }

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    if (!call || builtin_name(*call) != "wait_group_events") return std::nullopt;
    const Code count = rewriter_.fresh_name("n");
    const EventLocation events = first_event_of(call->getArg(1));
    Code code = declaration("int", count, rewriter_.render(call->getArg(0)));
    code += check_events(*call, events, count);
    code += call_statement("wait_group_events", {count, rewriter_.render(call->getArg(1))});
    return rewriter_.replace(
        *call, statement_expression(code, call_to("__clv_end_copies", {"__clv", event_key(events), count})));
  }

  bool observes(uint32_t site) const override { return plan_.is_in_shared_memory(site); }

  Code on_read(const MemoryAccess& access, const AccessedRange& range) override {
    return check_pending(access, range, /*writes=*/false);
  }

  Code on_write(const MemoryAccess& access, const AccessedRange& range, const AccessedValue& /*value*/) override {
    return check_pending(access, range, /*writes=*/true);
  }

  Code before_async_copy(const AsyncCopy& copy) override {
    const auto& [target, source] = copy.sides;
    const auto describe = [&](const AsyncCopy::Side& side) {
      return fill_in("$object, $address - $object.base, $stride * $size", {{"object", side.access.object},
                                                                           {"address", side.access.address},
                                                                           {"stride", side.stride},
                                                                           {"size", copy.element_size}});
    };
    Code code;
    const Code event = event_of(*copy.call, code);
    if (plan_.non_uniform_copies.contains(copy.call)) {
      code += call_statement("__clv_compare_copy",
                             {"__clv", target.access.slot, copy.requested_count, describe(target), describe(source)});
    }
    // PoCL would inline a function that asks for the work-item's ids itself.
    return code + call_statement("__clv_start_copy",
                                 {"__clv", "__clv_lane()", "__clv_lanes()", target.access.slot, source.access.slot,
                                  event, copy.element_size, copy.count, describe(target), describe(source)});
  }

 private:
  Code check_events(const clang::CallExpr& wait, const EventLocation& events, const Code& count) {
    const auto slot = [&] { return plan_.slot_of(wait, rewriter_.context()); };
    Code code;
    if (plan_.non_uniform_copies.contains(&wait)) {
      code += call_statement("__clv_compare_events",
                             {"__clv", slot(), events.index ? rewriter_.render(events.index) : "0", count});
    }
    if (!events.variable || !events_.traceable) return code;
    return code + call_statement("__clv_check_events", {"__clv", slot(), event_key(events), count});
  }

  static Code check_pending(const MemoryAccess& access, const AccessedRange& range, bool writes) {
    return call_statement("__clv_check_pending_copies",
                          {"__clv", access.slot, access.object, range.address, range.width, writes});
  }

  Code event_key(const EventLocation& event) {
    if (!event.variable || !events_.traceable) return "__CLV_ANY_EVENT";
    const uint32_t position = rewriter_.source().position_of(event.variable->getLocation());
    Code first = std::to_string((position + 1) * kEventsPerVariable + event.element) + "u";
    if (!event.index) return first;
    return fill_in("($first + (uint)($index))", {{"first", first}, {"index", rewriter_.render(event.index)}});
  }

  /// Gives the key of the copy's event, and appends to `setup` what must happen to the event that it replaces.
  Code event_of(const clang::CallExpr& copy, Code& setup) {
    const clang::Expr* given = copy.getArg(copy.getNumArgs() - 1);
    const bool starts_event = llvm::isa<clang::IntegerLiteral>(given->IgnoreParenCasts());
    if (events_.discarded.contains(&copy))
      return starts_event ? "__CLV_LOST_EVENT" : event_key(event_location_of(given));
    Code key = event_key(events_.results.lookup(&copy));
    setup += fill_in("__clv->returned_events |= __clv_event_bit($key); ", {{"key", key}});
    if (starts_event && events_.traceable) setup += call_statement("__clv_overwrite_event", {"__clv", key});
    return key;
  }

  const EventPlan events_;
};

}  // namespace

std::unique_ptr<Pass> make_async_copies_pass(const PassContext& context) {
  const TwinPlan& plan = context.plan;
  const bool has_copies = llvm::any_of(plan.calls(), [](const clang::CallExpr* call) {
    return is_async_copy(*call) || builtin_name(*call) == "wait_group_events";
  });
  // The shadows must learn what async copies write, even if the copies themselves are not to be checked.
  if (!has_copies || !(plan.request.deep.async_copies || plan.source.has_shadows)) return nullptr;
  return std::make_unique<AsyncCopyCheck>(context);
}

}  // namespace clvet::compiler
