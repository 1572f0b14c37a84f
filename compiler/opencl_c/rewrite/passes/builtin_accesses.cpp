// Lowers barriers, async copies, and the calls to built-ins that take a pointer, such as vload4 and the atomics.
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/access_lowering.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

class BuiltinAccesses : public AccessLowering {
 public:
  using AccessLowering::AccessLowering;

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    if (!call || plan_.catalog.definition_called_by(*call)) return std::nullopt;
    if (is_barrier(*call)) return lower_barrier(*call);

    const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(call);
    if (llvm::none_of(sites, [&](uint32_t site) { return is_instrumented(site); })) return std::nullopt;
    const SiteForm form = plan_.catalog.site(sites[0]).form;
    if (form == SiteForm::image) return std::nullopt;
    return rewriter_.replace(*call, form == SiteForm::copy ? lower_async_copy(*call, sites) : lower_call(*call, sites));
  }

 private:
  std::optional<Replacement> lower_barrier(const clang::CallExpr& barrier) {
    const Code afterwards = rewriter_.emit(&Pass::after_barrier, barrier);
    if (afterwards.empty()) return std::nullopt;
    return rewriter_.replace(barrier, "(" + rewriter_.render_children(&barrier) + afterwards + ")");
  }

  MemoryAccess access_through_argument(uint32_t site, const std::vector<Code>& arguments, bool is_outlined = false) {
    const SiteNode& node = plan_.catalog.site(site);
    const auto& call = llvm::cast<clang::CallExpr>(*node.expression);
    Code offset;
    if (node.form == SiteForm::pointer && node.index) {
      offset = fill_in(" + $index * $stride",
                       {{"index", arguments[argument_number(call, node.index)]}, {"stride", node.stride}});
    }
    MemoryAccess access{.operation = MemoryAccess::Operation::builtin,
                        .expression = &call,
                        .site = site,
                        .is_outlined = is_outlined,
                        .arguments = arguments};
    access.pointer = fill_in("((const volatile $space uchar*)$base$offset)",
                             {{"space", space_keyword(plan_.site(site).space)},
                              {"base", arguments[argument_number(call, node.pointer)]},
                              {"offset", offset}});
    locate(access, provenance_.object_of(node.pointer), call_to("__clv_address", {access.pointer}));
    let_passes_prepare(access);
    return access;
  }

  Code lower_call(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites) {
    Code setup;
    const std::vector<Code> arguments = evaluate_arguments(rewriter_, call, setup);
    const std::string name = callee_name(call);
    const bool moves_lanes = name.starts_with("vload") || name.starts_with("vstore");
    const bool keeps_format = moves_lanes && name.find("half") == std::string::npos;
    const Code result = call.getType()->isVoidType() ? "" : rewriter_.fresh_name("v");
    if (!result.empty()) setup += declaration(rewriter_.value_type(call), result, "0");

    const bool is_outlined = sites.size() == 1 && outlining_.is_outlined(sites[0]) && has_portable_types(call);
    std::vector<MemoryAccess> accesses;
    Code allowed;
    Code notify;
    for (const uint32_t site : sites) {
      const MemoryAccess& access = accesses.emplace_back(access_through_argument(site, arguments, is_outlined));
      setup += access.setup;
      allowed += (allowed.empty() ? "" : " && ") + condition_for(access);
      if (plan_.site(site).reads) notify += notify_read(access, keeps_format ? result : "");
      if (plan_.site(site).writes) notify += notify_write(access, keeps_format ? arguments[0] : "");
    }
    Code guarded = fill_in("if ($allowed) { $assign$call; $notify} $otherwise",
                           {{"allowed", allowed},
                            {"assign", result.empty() ? "" : result + " = "},
                            {"call", call_with(call, arguments)},
                            {"notify", notify},
                            {"otherwise", rewriter_.emit(&Pass::instead_of_call, accesses[0], result)}});
    if (accesses[0].is_outlined) guarded = call_in_routine(accesses[0], guarded, result);
    return statement_expression(setup + guarded, result.empty() ? "(void)0" : result);
  }

  Code type_of_argument(const clang::Expr* argument) const {
    return portable_type(pointer_as_written(argument)->getType(), rewriter_.context());
  }

  bool has_portable_types(const clang::CallExpr& call) const {
    if (!call.getType()->isVoidType() && portable_type(call.getType(), rewriter_.context()).empty()) return false;
    return llvm::none_of(call.arguments(), [&](const clang::Expr* each) { return type_of_argument(each).empty(); });
  }

  Code call_in_routine(const MemoryAccess& access, const Code& statements, const Code& result) {
    const auto& call = llvm::cast<clang::CallExpr>(*access.expression);
    std::vector<RoutineVariable> variables = access.variables;
    for (unsigned i = 0; i < call.getNumArgs(); ++i)
      variables.push_back({type_of_argument(call.getArg(i)), access.arguments[i]});
    return call_routine(plan_.library, statements, variables,
                        {portable_type(call.getType(), rewriter_.context()), result});
  }

  Code lower_async_copy(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites) {
    Code code;
    std::vector<Code> arguments = evaluate_arguments(rewriter_, call, code);
    const SiteNode& target = plan_.catalog.site(sites[0]);
    Code& count = arguments[argument_number(call, target.count)];
    AsyncCopy copy{
        .call = &call, .element_size = target.stride, .requested_count = count, .count = rewriter_.fresh_name("n")};
    if (!plan_.request.performs_bad_accesses) count = copy.count;
    code += declaration("size_t", copy.count, copy.requested_count);

    for (size_t i = 0; i < copy.sides.size(); ++i) {
      const clang::Expr* stride = plan_.catalog.site(sites[i]).index;
      copy.sides[i] = {access_through_argument(sites[i], arguments),
                       stride ? arguments[argument_number(call, stride)] : "1"};
      code += copy.sides[i].access.setup;
    }
    // The count is lowered first, so that the other passes see the copy that will be made.
    code += rewriter_.emit(&Pass::limit_async_copy, copy);
    code += rewriter_.emit(&Pass::before_async_copy, copy);
    return statement_expression(code, call_with(call, arguments));
  }
};

}  // namespace

std::unique_ptr<Pass> make_builtin_accesses_pass(const PassContext& context) {
  return std::make_unique<BuiltinAccesses>(context);
}

}  // namespace clvet::compiler
