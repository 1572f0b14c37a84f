#include "compiler/opencl_c/rewrite/twin_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/kernel/twin_abi.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/constructs.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/source_text.hpp"

namespace clvet::compiler {
namespace {

constexpr uint32_t kWidestGranule = 128;

bool is_shared(AddressSpace space) {
  return space == AddressSpace::global || space == AddressSpace::local || space == AddressSpace::generic;
}

}  // namespace

TwinPlan::TwinPlan(const Catalog& catalog, const TwinRequest& request, size_t kernel_index, bool looks_up_pointers)
    : catalog(catalog),
      request(request),
      info(catalog.program().kernels[kernel_index]),
      kernel(catalog.kernels()[kernel_index]),
      functions(catalog.reachable_from(kernel)),
      checks_alignment(request.misaligned_arguments) {
  source.looks_up_pointers = looks_up_pointers;
  for (const clang::FunctionDecl* function : functions) survey(*function);
  library.require("objects");
  library.require("bounds");
  if (looks_up_pointers) library.require("lookup");
}

void TwinPlan::require_shadows() {
  source.has_shadows = true;
  library.require("shadows");
}

void TwinPlan::lay_out_objects() {
  for (uint32_t i = 0; i < info.parameters.size(); ++i) {
    const Parameter& parameter = info.parameters[i];
    const bool is_pointer = parameter.kind == ParameterKind::pointer;
    source.objects.push_back({i, is_pointer ? granule_for(parameter.space, parameter.type) : 0});
  }
  for (const clang::VarDecl* variable : local_variables_) object_of(variable);
}

void TwinPlan::survey(const clang::FunctionDecl& function) {
  const clang::ASTContext& context = function.getASTContext();
  for (const clang::Stmt* node : catalog.facts_of(&function).opaque) {
    if (llvm::isa<clang::BlockExpr>(node)) throw CannotRewrite("it uses blocks");
    skip_access(describe_opaque(*node), *node, context);
  }
  for_each_node(function.getBody(), [&](const clang::Stmt* node) {
    if (llvm::isa<clang::SourceLocExpr>(node)) throw CannotRewrite("it asks the compiler for its place in the source");
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(node)) survey_cast(*cast, context);
    if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(node)) {
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl())) survey_variable(*variable, function);
    }
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(node)) calls_.push_back(call);
  });
}

void TwinPlan::survey_cast(const clang::CastExpr& cast, const clang::ASTContext& context) {
  if (!cast.getType()->isPointerType()) return;
  const clang::QualType from = cast.getSubExpr()->getType();
  if (cast.getCastKind() == clang::CK_IntegralToPointer) checks_alignment = reinterprets_pointers_ = true;
  if (!from->isPointerType()) return;
  const TypeInfo before = describe_type(from->getPointeeType(), context);
  const TypeInfo after = describe_type(cast.getType()->getPointeeType(), context);
  checks_alignment |= after.alignment > before.alignment;
  reinterprets_pointers_ |= after.lane_size != before.lane_size;
}

void TwinPlan::survey_variable(const clang::VarDecl& variable, const clang::FunctionDecl& user) {
  const clang::QualType type = variable.getType();
  const AddressSpace space = space_of(type);
  if (space == AddressSpace::private_ || type->isSamplerT()) return;
  if (space == AddressSpace::global && !type.isConstant(variable.getASTContext())) {
    throw CannotRewrite(
        fmt::format("it would have its own copy of the program-scope variable '{}'", variable.getNameAsString()));
  }
  if (variable.isLocalVarDecl() && !variable.isStaticLocal() && &user != kernel) {
    throw CannotRewrite(fmt::format("it calls the kernel '{}', which declares {} memory", user.getNameAsString(),
                                    space_keyword(space)));
  }
  if (space == AddressSpace::local) local_variables_.push_back(&variable);
  if (space != AddressSpace::local && can_name_memory(type)) lenient_spaces |= 1U << static_cast<int>(space);
}

uint32_t TwinPlan::granule_for(AddressSpace space, const TypeInfo& element) const {
  if (!source.has_shadows || !is_shared(space)) return 0;
  uint64_t bits = kWidestGranule;
  for (const uint32_t number : info.sites) {
    const AccessSite& access = site(number);
    const SiteNode& node = catalog.site(number);
    if (node.form == SiteForm::image || (access.space != space && access.space != AddressSpace::generic)) continue;
    const bool of_another_type = element.lane_size != 0 && access.type.lane_size != element.lane_size;
    if (of_another_type && !reinterprets_pointers_) continue;
    bits |= access.width | access.alignment;
  }
  return bits & -bits;
}

bool TwinPlan::checks_bounds(uint32_t site) const { return std::ranges::binary_search(request.checked_sites, site); }

bool TwinPlan::is_in_shared_memory(uint32_t number) const {
  return catalog.site(number).form != SiteForm::image && is_shared(site(number).space);
}

// The optimiser moves a constant argument, such as the address of a local variable, into a static function. PoCL then
// turns the variable into a parameter of the kernel, and its compiler crashes on the use in the other function.
bool TwinPlan::exports_functions() const { return request.is_for_pocl() && !local_variables_.empty(); }

uint32_t TwinPlan::slot_of(uint32_t number) {
  const auto [entry, is_new] = site_slots_.try_emplace(number, source.slots.size());
  if (is_new) source.slots.push_back({.site = number, .span = site(number).span});
  return entry->second;
}

uint32_t TwinPlan::slot_of(const clang::Stmt& place, const clang::ASTContext& context) {
  const auto [entry, is_new] = other_slots_.try_emplace(&place, source.slots.size());
  if (is_new) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&place);
    source.slots.push_back(
        {.span = describe_span(place.getSourceRange(), context), .callee = call ? callee_name(*call) : ""});
  }
  return entry->second;
}

uint32_t TwinPlan::add_value_check(const clang::Expr& place, const clang::ASTContext& context, ValueCheck check) {
  check.span = describe_span(place.getSourceRange(), context);
  source.value_checks.push_back(std::move(check));
  return source.value_checks.size() - 1;
}

Code TwinPlan::reported_value_check(twin_abi::Kind kind, const clang::Expr& place, const clang::ASTContext& context,
                                    ValueCheck check) {
  kinds_of_value_checks.insert(kind);
  slot_of_values();
  return fmt::format("__clv, {}, {}", static_cast<uint32_t>(kind), add_value_check(place, context, std::move(check)));
}

std::optional<uint32_t> TwinPlan::object_of(const clang::VarDecl* variable) {
  const std::optional<uint32_t> number = catalog.variable_of(variable);
  return number ? std::optional(object_of_numbered(*number)) : std::nullopt;
}

uint32_t TwinPlan::object_of_numbered(uint32_t variable) {
  const auto [entry, is_new] = variable_objects_.try_emplace(variable, source.objects.size());
  if (is_new) {
    const Variable& described = catalog.program().variables[variable];
    const bool is_local = described.space == AddressSpace::local;
    source.objects.push_back({variable, is_local ? granule_for(described.space, described.element) : 0});
  }
  return entry->second;
}

bool TwinPlan::has_words(uint32_t object) const {
  if (object < info.parameters.size()) return twin_abi::has_words(info.parameters[object].kind);
  return source.objects[object].granule != 0;
}

uint32_t TwinPlan::first_word_of(uint32_t object) const {
  uint32_t word = twin_abi::kLaunchWords;
  for (uint32_t i = 0; i < object && i < source.objects.size(); ++i) {
    if (has_words(i)) word += source.has_shadows ? twin_abi::kDeepObjectWords : twin_abi::kPlainObjectWords;
  }
  return word;
}

std::string TwinPlan::name_of(const clang::FunctionDecl* definition) const {
  return fmt::format("__clv_f{}_{}", std::ranges::find(functions, definition) - functions.begin(),
                     definition->getNameAsString());
}

void TwinPlan::skip_check(std::string what, std::string why) {
  UncheckedPart part{std::move(what), std::move(why)};
  if (!llvm::is_contained(source.unchecked_parts, part)) source.unchecked_parts.push_back(std::move(part));
}

void TwinPlan::skip_access(const std::string& what, const clang::Stmt& place, const clang::ASTContext& context) {
  source.has_unchecked_accesses = true;
  skip_check(fmt::format("{} on line {}", what, describe_span(place.getSourceRange(), context).line),
             "a twin cannot tell what memory it touches");
}

}  // namespace clvet::compiler
