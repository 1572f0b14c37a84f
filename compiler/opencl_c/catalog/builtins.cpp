#include "compiler/opencl_c/catalog/builtins.hpp"

#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <charconv>

#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/catalog/lvalue.hpp"

namespace clvet::compiler {
namespace {

using Accesses = std::vector<BuiltinAccess>;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Gives the 4 of "vload4" or "vstore_half4_rte", or 1 when there is no number.
uint32_t lanes_in_name(std::string_view name) {
  uint32_t lanes = 1;
  const size_t digit = name.find_first_of("0123456789");
  if (digit != std::string_view::npos) std::from_chars(name.data() + digit, name.data() + name.size(), lanes);
  return lanes;
}

class BuiltinCall {
 public:
  BuiltinCall(const clang::CallExpr& call, const clang::ASTContext& context)
      : call_(call), context_(context), name_(builtin_name(call)) {}

  std::optional<Accesses> accesses() const {
    if (name_.empty()) return std::nullopt;
    if (!takes_memory() || touches_nothing_checkable()) return Accesses{};
    if (name_.starts_with("vload")) return Accesses{vector_access(1, Direction::read)};
    if (name_.starts_with("vstore")) return Accesses{vector_access(2, Direction::write)};
    if (name_.starts_with("atomic_") || name_.starts_with("atom_")) return atomic_accesses();
    if (is_async_copy(call_)) return copy_accesses();
    if (name_.starts_with("read_image")) return Accesses{image_access(Direction::read)};
    if (name_.starts_with("write_image")) return Accesses{image_access(Direction::write)};
    const unsigned last = call_.getNumArgs() - 1;
    if (is_one_of(name_, {"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos", "read_pipe"})) {
      return Accesses{pointer_access(last, Direction::write)};
    }
    if (name_ == "write_pipe") return Accesses{pointer_access(last, Direction::read)};
    return std::nullopt;
  }

 private:
  bool takes_memory() const {
    const auto names_memory = [](const clang::Expr* value) { return can_name_memory(value->getType()); };
    return names_memory(&call_) || std::ranges::any_of(call_.arguments(), names_memory);
  }

  bool touches_nothing_checkable() const {
    return name_.starts_with("get_image_") || name_.starts_with("ndrange_") ||
           is_one_of(name_, {"printf", "prefetch", "wait_group_events", "to_global", "to_local", "to_private",
                             "get_fence", "__builtin_prefetch", "__builtin_assume_aligned"});
  }

  BuiltinAccess access(SiteForm form, unsigned argument, Direction direction) const {
    BuiltinAccess access;
    access.node.form = form;
    access.node.expression = &call_;
    access.node.pointer = call_.getArg(argument);
    access.site.span = describe_span(call_.getSourceRange(), context_);
    access.site.builtin = name_;
    access.site.reads = direction != Direction::write;
    access.site.writes = direction != Direction::read;
    return access;
  }

  BuiltinAccess pointer_access(unsigned argument, Direction direction) const {
    BuiltinAccess result = access(SiteForm::pointer, argument, direction);
    const clang::QualType pointee = result.node.pointer->getType()->getPointeeType();
    result.site.type = describe_type(pointee, context_);
    result.site.width = result.site.type.size;
    result.site.alignment = result.site.type.alignment;
    result.site.space = space_of(pointee);
    return result;
  }

  BuiltinAccess vector_access(unsigned argument, Direction direction) const {
    BuiltinAccess result = pointer_access(argument, direction);
    const uint32_t lanes = lanes_in_name(name_);
    const bool aligned = name_.starts_with("vloada") || name_.starts_with("vstorea");
    result.node.index = call_.getArg(argument - 1);
    result.node.stride = result.site.type.size * (aligned && lanes == 3 ? 4 : lanes);
    result.site.width = result.site.type.size * lanes;
    if (aligned) result.site.alignment = result.node.stride;
    return result;
  }

  Accesses atomic_accesses() const {
    Direction direction = Direction::both;
    if (name_.starts_with("atomic_load")) direction = Direction::read;
    if (name_.starts_with("atomic_store") || name_.starts_with("atomic_flag_clear") || name_ == "atomic_init") {
      direction = Direction::write;
    }
    Accesses accesses{pointer_access(0, direction)};
    accesses[0].site.atomic = name_ != "atomic_init";
    if (name_.starts_with("atomic_compare_exchange")) accesses.push_back(pointer_access(1, Direction::both));
    return accesses;
  }

  Accesses copy_accesses() const {
    Accesses accesses{pointer_access(0, Direction::write), pointer_access(1, Direction::read)};
    for (BuiltinAccess& side : accesses) {
      side.node.form = SiteForm::copy;
      side.node.count = call_.getArg(2);
      side.node.stride = side.site.type.size;
      side.site.width = 0;
      const bool strided = name_ == "async_work_group_strided_copy" && side.site.space != AddressSpace::local;
      if (strided) side.node.index = call_.getArg(3);
    }
    return accesses;
  }

  BuiltinAccess image_access(Direction direction) const {
    BuiltinAccess result = access(SiteForm::image, 0, direction);
    const bool sampled = call_.getArg(1)->getType()->isSamplerT();
    if (sampled) result.node.sampler = call_.getArg(1);
    result.node.index = call_.getArg(sampled ? 2 : 1);
    const clang::Expr* texel = direction == Direction::read ? &call_ : call_.getArg(call_.getNumArgs() - 1);
    result.site.type = describe_type(texel->getType(), context_);
    return result;
  }

  const clang::CallExpr& call_;
  const clang::ASTContext& context_;
  std::string name_;
};

}  // namespace

std::string callee_name(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return callee ? callee->getNameAsString() : std::string();
}

std::string builtin_name(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (!callee) return "";
  const clang::SourceManager& sources = callee->getASTContext().getSourceManager();
  const auto is_provided = [&](const clang::FunctionDecl* declaration) {
    return declaration->isImplicit() || sources.isInSystemHeader(sources.getExpansionLoc(declaration->getLocation()));
  };
  return llvm::all_of(callee->redecls(), is_provided) && !callee->hasBody() ? callee->getNameAsString() : "";
}

bool is_group_function(const clang::CallExpr& call) {
  const std::string name = builtin_name(call);
  return is_barrier(call) || is_async_copy(call) || name == "wait_group_events" || name.starts_with("work_group_");
}

bool is_barrier(const clang::CallExpr& call) {
  const std::string name = builtin_name(call);
  return name == "barrier" || name == "work_group_barrier";
}

bool is_async_copy(const clang::CallExpr& call) {
  const std::string name = builtin_name(call);
  return name == "async_work_group_copy" || name == "async_work_group_strided_copy";
}

std::optional<std::vector<BuiltinAccess>> accesses_of_builtin(const clang::CallExpr& call,
                                                              const clang::ASTContext& context) {
  return BuiltinCall(call, context).accesses();
}

}  // namespace clvet::compiler
