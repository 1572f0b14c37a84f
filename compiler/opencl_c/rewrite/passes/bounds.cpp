// Checks each unproven access against its object. A bad load gives zero and a bad store is dropped, but the lanes that
// lie inside the object still happen. With --bad-access perform all lanes do, out of sight of the other passes.
#include "compiler/opencl_c/rewrite/passes/bounds.hpp"

#include <fmt/core.h>
#include <llvm/Support/MathExtras.h>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class BoundsCheck : public Pass {
 public:
  using Pass::Pass;

  std::optional<Code> condition(const MemoryAccess& access) override {
    if (!plan_.checks_bounds(access.site)) return std::nullopt;
    // An access whose type no routine can spell stays in place, but its check need not.
    const DeviceFunction check{"__clv_check", "bool", {"uint", "__clv_object", "ulong", "ulong", "uint", "uint"}};
    const bool goes_alone = outlining_.is_outlined(access.site) && !access.is_outlined;
    return call_to(goes_alone ? outlining_.routine_for(check) : check.name,
                   {"__clv", access.slot, bounds_arguments(plan_, access)});
  }

  Code instead_of_load(const MemoryAccess& access, const Code& result) override {
    if (!is_assignable(plan_.catalog.site(access.site).expression->getType()))
      return "else " + load_valid_lanes(access, result);
    if (!plan_.checks_bounds(access.site)) return "";
    if (!can_partly_happen(access)) return "else " + result + " = 0; ";
    return fill_in("else { $type __clv_part; $load$result = __clv_part$swizzle; } ",
                   {{"type", access.pointee_type},
                    {"load", load_valid_lanes(access, "__clv_part")},
                    {"result", result},
                    {"swizzle", access.swizzle}});
  }

  Code instead_of_store(const MemoryAccess& access, const Code& value) override {
    if (!plan_.checks_bounds(access.site) || !can_partly_happen(access)) return "";
    const uint32_t lane_size = lane_size_of(access);
    Code stores = access.lanes.empty() ? store_valid_lanes(access, 0, access.pointee_size) : "";
    for (const uint32_t lane : access.lanes) stores += store_valid_lanes(access, lane * lane_size, lane_size);
    return fill_in("else { $type __clv_part; __clv_part$swizzle = $value; $stores} ",
                   {{"type", access.pointee_type}, {"swizzle", access.swizzle}, {"value", value}, {"stores", stores}});
  }

  // The call is made on private memory instead, and the lanes that lie inside the object are moved one by one.
  Code instead_of_call(const MemoryAccess& access, const Code& result) override {
    const AccessSite& site = plan_.site(access.site);
    const bool is_indivisible = site.builtin.starts_with("atom") || site.builtin.ends_with("_pipe");
    const auto& call = llvm::cast<clang::CallExpr>(*access.expression);
    const Code assign = result.empty() ? "" : result + " = ";
    if (performs()) return "else " + assign + call_with(call, access.arguments) + "; ";
    if (!plan_.checks_bounds(access.site) || is_indivisible) return "";

    const SiteNode& node = plan_.catalog.site(access.site);
    std::vector<Code> arguments = access.arguments;
    arguments[argument_number(call, node.pointer)] =
        fill_in("($qualifier __private $element*)__clv_part",
                {{"qualifier", site.writes ? "" : "const"},
                 {"element", number_type_name(node.pointer->getType()->getPointeeType(), rewriter_.context())}});
    if (node.index) arguments[argument_number(call, node.index)] = "(size_t)0";
    const Code private_call = assign + call_with(call, arguments) + "; ";
    const Code move = call_statement(
        lane_mover(site.writes ? kStore : kLoad, site.space),
        {"__clv_part", byte_pointer("volatile", access), site.width, site.type.lane_size, extent_of(access)});
    return fill_in("else { uchar __clv_part[$size] __attribute__((aligned($alignment))); $steps} ",
                   {{"size", llvm::PowerOf2Ceil(site.width)},
                    {"alignment", site.alignment},
                    {"steps", site.writes ? private_call + move : move + private_call}});
  }

  // A copy that runs out of its object is cut short.
  Code limit_async_copy(const AsyncCopy& copy) override {
    Code code;
    for (const auto& [access, stride] : copy.sides) {
      if (!plan_.checks_bounds(access.site)) continue;
      const Code room =
          call_to("__clv_check_copy",
                  {"__clv", access.slot, access.object, access.address, copy.requested_count, copy.element_size, stride,
                   plan_.site(access.site).writes ? "__CLV_NO_WRITE" : "__CLV_NO_READ"});
      code += copy.count + " = " + call_statement("__clv_least", {copy.count, room});
    }
    return code;
  }

 private:
  struct Direction {
    const char* function;
    const char* macro;
  };
  static constexpr Direction kLoad{"__clv_load_part", "__CLV_DEFINE_LOAD_PART"};
  static constexpr Direction kStore{"__clv_store_part", "__CLV_DEFINE_STORE_PART"};

  bool performs() const { return plan_.request.performs_bad_accesses; }

  bool can_partly_happen(const MemoryAccess& access) const {
    const AccessSite& site = plan_.site(access.site);
    return performs() || site.width != site.type.lane_size || (plan_.checks_alignment && site.alignment > 1);
  }

  uint32_t lane_size_of(const MemoryAccess& access) const {
    return std::max(plan_.site(access.site).type.lane_size, 1U);
  }

  /// Gives the base and the size of the memory in which the lanes of a bad access happen.
  Code extent_of(const MemoryAccess& access) const {
    if (performs()) return "0, ~0UL";
    return fill_in("$object.base, $object.size", {{"object", access.object}});
  }

  Code byte_pointer(const char* qualifiers, const MemoryAccess& access) const {
    return fill_in("($qualifiers $space uchar*)$pointer", {{"qualifiers", qualifiers},
                                                           {"space", space_keyword(plan_.site(access.site).space)},
                                                           {"pointer", access.pointer}});
  }

  // OpenCL C 1.x has no generic pointers, so each address space needs a function of its own.
  Code lane_mover(Direction direction, AddressSpace space) {
    Code name = fmt::format("{}{}", direction.function, static_cast<int>(space));
    plan_.library.add_definition(call_to(direction.macro, {name, space_keyword(space)}) + "\n");
    return name;
  }

  Code load_valid_lanes(const MemoryAccess& access, const Code& into) {
    return call_statement(lane_mover(kLoad, plan_.site(access.site).space),
                          {"(__private uchar*)&" + into, byte_pointer("const volatile", access), access.pointee_size,
                           lane_size_of(access), extent_of(access)});
  }

  Code store_valid_lanes(const MemoryAccess& access, uint64_t offset, uint64_t width) {
    const Code plus_offset = " + " + std::to_string(offset);
    return call_statement(
        lane_mover(kStore, plan_.site(access.site).space),
        {"(__private uchar*)&__clv_part" + plus_offset, byte_pointer("volatile", access) + plus_offset, width,
         lane_size_of(access), extent_of(access)});
  }
};

}  // namespace

uint32_t checked_alignment(const TwinPlan& plan, uint32_t site) {
  const AccessSite& described = plan.site(site);
  const bool demands_alignment = described.builtin.starts_with("vloada") || described.builtin.starts_with("vstorea");
  return plan.checks_alignment || demands_alignment ? described.alignment : 1;
}

Code bounds_arguments(const TwinPlan& plan, const MemoryAccess& access) {
  const AccessSite& site = plan.site(access.site);
  return fill_in("$object, $address, $width, $alignment, $no_read | $no_write",
                 {{"object", access.object},
                  {"address", access.address},
                  {"width", site.width},
                  {"alignment", checked_alignment(plan, access.site)},
                  {"no_read", site.reads ? "__CLV_NO_READ" : "0"},
                  {"no_write", site.writes ? "__CLV_NO_WRITE" : "0"}});
}

std::unique_ptr<Pass> make_bounds_pass(const PassContext& context) { return std::make_unique<BoundsCheck>(context); }

}  // namespace clvet::compiler
