// Gives each private variable that is declared without a value a rare pattern of bits, and reports a read that finds
// it. The pattern needs no shadow, and it travels through pointers, copies and built-ins by itself. Numbers of 8 or 16
// bits have no value that is rare enough, so a short array of those gets a bit for each element instead.
#include "compiler/opencl_c/analysis/unset_variables.hpp"

#include <fmt/core.h>

#include <bit>

#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/analysis/used_lanes.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"
#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/rewrite/outlining.hpp"
#include "compiler/opencl_c/rewrite/passes/pipeline.hpp"
#include "compiler/opencl_c/rewrite/provenance.hpp"
#include "compiler/opencl_c/rewrite/rewriter.hpp"
#include "compiler/opencl_c/rewrite/twin_plan.hpp"

namespace clvet::compiler {
namespace {

// As a float this is tiny, so a sum that starts from it comes out as one that starts from zero.
constexpr uint32_t kUnsetBits = 0x0b5e7a93;
constexpr float kUnsetFloat = std::bit_cast<float>(kUnsetBits);
constexpr uint64_t kLargestFilledVariable = 16'384;
constexpr uint64_t kMostMarkedElements = 256;  // as in values.cl

uint64_t unset_bits_of(const TypeInfo& type) {
  if (type.lane_size == 4) return kUnsetBits;
  const bool is_double = type.number == NumberKind::floating;
  return is_double ? std::bit_cast<uint64_t>(double{kUnsetFloat}) : uint64_t{kUnsetBits} << 32 | kUnsetBits;
}

/// Gives nothing for a type that cannot be initialised.
Code unset_initializer(clang::QualType type, const clang::ASTContext& context) {
  if (const auto* array = context.getAsConstantArrayType(type)) {
    const Code element = unset_initializer(array->getElementType(), context);
    if (element.empty() || array->getSize().isZero()) return "";
    return fmt::format("{{[0 ... {}] = {}}}", array->getSize().getZExtValue() - 1, element);
  }
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    Code members;
    for (const clang::FieldDecl* field : record->fields()) {
      const Code member = unset_initializer(field->getType(), context);
      if (member.empty()) return "";
      members += member + ", ";
      if (record->isUnion()) break;
    }
    return members.empty() ? "" : "{" + members + "}";
  }
  if (type->isPointerType() || type->isEnumeralType()) return "0";
  const Code name = number_type_name(type, context);
  if (name.empty()) return "";
  const TypeInfo described = describe_type(type, context);
  if (described.lane_size < 4) return fmt::format("({})(0)", name);
  if (described.number == NumberKind::floating) return fmt::format("({})({:a}f)", name, kUnsetFloat);
  return fmt::format("({})({}{})", name, unset_bits_of(described), described.lane_size == 8 ? "L" : "");
}

class UnsetVariableCheck : public Pass {
 public:
  explicit UnsetVariableCheck(const PassContext& context)
      : Pass(context), unset_(plan_.catalog, plan_.functions), used_(plan_.catalog, plan_.functions) {}

  std::optional<Replacement> rewrite(const clang::Stmt& node) override {
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&node)) return fill(*declarations);
    if (std::optional<Replacement> index = mark_element(node)) return index;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&node);
    const clang::Expr* lvalue = call && loads_watched_vector(*call) ? call : lvalue_loaded_by(node);
    if (!lvalue || (!call && !is_watched(*lvalue))) return std::nullopt;
    const auto& load = llvm::cast<clang::Expr>(node);
    const LaneMask lanes = is_passed_on(load, *lvalue) ? 0 : used_.surely_of(load);
    if (lanes == 0) return std::nullopt;
    const Code value = rewriter_.fresh_name("v");
    Code code = declaration(rewriter_.value_type(load), value, rewriter_.render(&load));
    code += check(*lvalue, value, lanes, mixes_lanes(load));
    return rewriter_.replace(load, statement_expression(code, value));
  }

  bool inspects(const clang::Expr& update) override { return is_watched(*lvalue_updated_by(update)); }

  Code before_update(const clang::Expr& update, const Code& old_value, const Code& /*operand*/) override {
    return check(*lvalue_updated_by(update), "(" + old_value + ")", kAllLanes, /*any_lane=*/false);
  }

 private:
  std::optional<Replacement> fill(const clang::DeclStmt& declarations) {
    std::vector<const clang::VarDecl*> variables;
    for (const clang::Decl* declared : declarations.decls()) {
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declared)) variables.push_back(variable);
    }
    // A statement that declares a pointer is another pass's to rewrite.
    const auto is_pointer = [&](const clang::VarDecl* variable) { return provenance_.is_traced(*variable); };
    const auto is_unset = [&](const clang::VarDecl* variable) { return unset_.contains(variable); };
    if (llvm::none_of(variables, is_unset) || llvm::any_of(variables, is_pointer)) return std::nullopt;

    const SourceText& source = rewriter_.source();
    std::vector<Replacement> replacements;
    for (const clang::VarDecl* variable : variables) {
      if (const clang::Expr* value = run_time_initializer(*variable)) rewriter_.collect(value, replacements);
      if (!is_unset(variable) || size_of(variable->getType(), rewriter_.context()) > kLargestFilledVariable) continue;
      const Code initializer =
          needs_marks(*variable) ? start_marks(*variable) : unset_initializer(variable->getType(), rewriter_.context());
      if (initializer.empty()) continue;
      uint32_t end = source.position_of(variable->getLocation());
      while (source.token(end) != "," && source.token(end) != ";") {
        end = source.token(end) == "(" ? source.after_group(end) : end + 1;
      }
      replacements.push_back({{end, end + 1}, " = " + initializer + source.token(end)});
    }
    const TokenRange range = source.range_of(&declarations);
    return Replacement{range, source.text(range, std::move(replacements))};
  }

  bool needs_marks(const clang::VarDecl& variable) const {
    const auto* array = rewriter_.context().getAsConstantArrayType(variable.getType());
    if (!array || unset_.is_exposed(&variable) || !array->getElementType()->isIntegerType()) return false;
    const uint64_t length = array->getSize().getZExtValue();
    return size_of(array->getElementType(), rewriter_.context()) < 4 && length != 0 && length <= kMostMarkedElements;
  }

  /// Gives an initialiser that clears the array's marks.
  Code start_marks(const clang::VarDecl& array) {
    const auto [marks, is_new] = marks_.try_emplace(&array, rewriter_.fresh_name("marks"));
    if (is_new) rewriter_.declare(declaration("__clv_marks", marks->second, "{{0}}") + "\n");
    plan_.library.require("values");
    return "{__clv_clear_marks(&" + marks->second + ")}";
  }

  // The element is marked or tested where its index is computed, which is after the value that it gets.
  std::optional<Replacement> mark_element(const clang::Stmt& index) {
    const auto* element = llvm::dyn_cast_or_null<clang::ArraySubscriptExpr>(rewriter_.parents().getParent(&index));
    const auto marks =
        element && element->getIdx() == &index ? marks_.find(variable_named(element->getBase())) : marks_.end();
    if (marks == marks_.end() || plan_.catalog.sites_of(element).empty()) return std::nullopt;
    const Code value = "(" + rewriter_.render(&index) + ")";
    const AccessSite& site = plan_.site(plan_.catalog.sites_of(element)[0]);
    if (!site.reads)
      return rewriter_.replace(*element->getIdx(), call_to("__clv_mark_element", {"&" + marks->second, value}));
    const auto* load = llvm::dyn_cast<clang::Expr>(rewriter_.parents().getParentIgnoreParens(element));
    if (!site.writes && (is_passed_on(*load, *element) || used_.surely_of(*load) == 0))
      return rewriter_.replace(*element->getIdx(), value);
    return rewriter_.replace(*element->getIdx(),
                             call_to("__clv_check_element", {start_check(*element), "&" + marks->second, value}));
  }

  bool loads_watched_vector(const clang::CallExpr& call) const {
    const llvm::ArrayRef<uint32_t> sites = plan_.catalog.sites_of(&call);
    if (sites.empty() || !plan_.site(sites[0]).builtin.starts_with("vload")) return false;
    return plan_.site(sites[0]).type.lane_size >= 4 && unset_.may_reach_unset(sites[0]);
  }

  bool is_watched(const clang::Expr& lvalue) const {
    if (!unset_.may_be_unset(lvalue) || number_type_name(lvalue.getType(), rewriter_.context()).empty()) return false;
    return describe_type(lvalue.getType(), rewriter_.context()).lane_size >= 4;
  }

  // Shifting a window that is not full yet, or keeping the best so far, copies values that may never be used.
  bool is_passed_on(const clang::Expr& load, const clang::Expr& lvalue) const {
    const clang::Stmt* user = rewriter_.parents().getParentIgnoreParens(&load);
    const auto* choice = llvm::dyn_cast_or_null<clang::ConditionalOperator>(user);
    if (choice && choice->getCond()->IgnoreParens() != &load) user = rewriter_.parents().getParentIgnoreParens(choice);
    const auto* copy = llvm::dyn_cast_or_null<clang::BinaryOperator>(user);
    if (!copy || copy->getOpcode() != clang::BO_Assign) return false;
    const llvm::ArrayRef<uint32_t> target = plan_.catalog.sites_of(copy->getLHS());
    return target.empty() ? plan_.catalog.sites_of(&lvalue).empty()
                          : plan_.site(target[0]).space != AddressSpace::global;
  }

  bool mixes_lanes(const clang::Expr& load) const {
    const auto* call = llvm::dyn_cast_or_null<clang::CallExpr>(rewriter_.parents().getParentIgnoreParens(&load));
    const std::string name = call ? builtin_name(*call) : "";
    return name == "dot" || name.ends_with("length") || name.ends_with("distance") || name.ends_with("normalize");
  }

  // A vector often carries its last lanes along as padding, so those count only where they spoil the others.
  Code check(const clang::Expr& lvalue, const Code& value, LaneMask lanes, bool any_lane) {
    const TypeInfo type = describe_type(lvalue.getType(), rewriter_.context());
    const auto is_unset = [&](const Code& lane) {
      return fmt::format("(as_{}({}) == {}UL)", type.lane_size == 4 ? "uint" : "ulong", lane, unset_bits_of(type));
    };
    const auto* vector = lvalue.getType()->getAs<clang::VectorType>();
    Code test = vector ? "" : is_unset(value);
    for (unsigned lane = 0; vector && lane < vector->getNumElements(); ++lane) {
      if ((lanes >> lane & 1) == 0) continue;
      test += (test.empty() ? "" : " | ") + is_unset(fmt::format("{}.s{:x}", value, lane));
      if (!any_lane) break;
    }
    const DeviceFunction remember{"__clv_remember", "void", {"uint", "uint", "bool", "ulong", "ulong"}};
    return call_statement(outlining_.name_at(lvalue, remember), {start_check(lvalue), test, 0, 0});
  }

  Code start_check(const clang::Expr& read) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&read);
    return plan_.reported_value_check(twin_abi::Kind::unset_variable, read, rewriter_.context(),
                                      {.subject = first_name_in(call ? *call->getArg(1) : read)});
  }

  static std::string first_name_in(const clang::Expr& lvalue) {
    std::string name = "memory";
    any_node(&lvalue, [&](const clang::Stmt* node) {
      const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(node);
      if (reference) name = reference->getDecl()->getNameAsString();
      return reference != nullptr;
    });
    return name;
  }

  const UnsetVariables unset_;
  const UsedLanes used_;
  llvm::DenseMap<const clang::VarDecl*, Code> marks_;  // This names the variable that holds an array's marks.
};

}  // namespace

std::unique_ptr<Pass> make_unset_variables_pass(const PassContext& context) {
  if (!context.plan.request.deep.unset_variables) return nullptr;
  return std::make_unique<UnsetVariableCheck>(context);
}

}  // namespace clvet::compiler
