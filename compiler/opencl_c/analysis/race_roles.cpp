#include "compiler/opencl_c/analysis/race_roles.hpp"

#include <clang/AST/ParentMap.h>

#include "compiler/opencl_c/analysis/alias_sets.hpp"
#include "compiler/opencl_c/analysis/dependence.hpp"
#include "compiler/opencl_c/analysis/precedence.hpp"
#include "compiler/opencl_c/analysis/tree.hpp"
#include "compiler/opencl_c/catalog/builtins.hpp"

namespace clvet::compiler {
namespace {

bool has_any_part(llvm::StringRef name, std::initializer_list<llvm::StringRef> parts) {
  return llvm::any_of(parts, [&](llvm::StringRef part) { return name.contains(part); });
}

/// Describes an access to memory that work-items share.
struct SharedSite {
  bool is_plain_read() const { return !access->atomic && !access->writes && node->form == SiteForm::lvalue; }
  bool is_plain_store() const { return !access->atomic && access->writes && node->form == SiteForm::lvalue; }
  bool is_volatile() const { return node->expression->getType().isVolatileQualified(); }
  const clang::CallExpr& call() const { return llvm::cast<clang::CallExpr>(*node->expression); }

  const SiteNode* node = nullptr;
  const AccessSite* access = nullptr;
  AliasSets::Set memory = AliasSets::kAnywhere;
  RaceRoles roles;
};

/// Recognises `atomic_or(p, 0)` and `atomic_add(p, 0)`, which change nothing.
bool only_loads(const SharedSite& atomic) {
  if (!has_any_part(atomic.access->builtin, {"_or", "_add"})) return false;
  const auto operand =
      atomic.call().getArg(1)->getIntegerConstantExpr(atomic.call().getDirectCallee()->getASTContext());
  return operand && operand->isZero();
}

bool can_see_other_groups(const SharedSite& site) {
  if (site.access->space == AddressSpace::local) return false;
  const clang::Expr* scope = site.access->atomic ? scope_argument_of(site.call()) : nullptr;
  return !scope || !is_narrow_scope(*scope);
}

class RoleFinder {
 public:
  RoleFinder(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions)
      : catalog_(catalog), functions_(functions), aliases_(catalog, functions) {
    for (const clang::FunctionDecl* function : functions) survey(*function);
  }

  KernelRaceRoles find() {
    if (!opaque_.empty() || llvm::any_of(sites_, [](const SharedSite& site) { return site.access->atomic; })) {
      find_polls();
      find_acquired();
      find_released();
      find_guesses();
    }
    find_independence_of_group_size();

    KernelRaceRoles result;
    result.atomics_span_groups = !opaque_.empty();
    result.observes_unseen = !opaque_.empty() || has_collective_call_;
    for (const SharedSite& site : sites_) {
      result.by_site[site.node->number] = site.roles;
      result.atomics_span_groups |= site.roles.observes && can_see_other_groups(site);
    }
    return result;
  }

 private:
  using Nodes = llvm::DenseSet<const clang::Stmt*>;
  using SiteTest = llvm::function_ref<bool(const SharedSite&)>;

  void survey(const clang::FunctionDecl& function) {
    const FunctionFacts& facts = catalog_.facts_of(&function);
    opaque_.insert(facts.opaque.begin(), facts.opaque.end());
    const clang::ParentMap parents(function.getBody());
    for (const uint32_t number : facts.sites) {
      const SiteNode& node = catalog_.site(number);
      const AccessSite& access = catalog_.program().sites[number];
      const bool is_shared = access.space != AddressSpace::private_ && access.space != AddressSpace::constant;
      if (!is_shared || node.form == SiteForm::image) continue;
      SharedSite site{.node = &node, .access = &access, .memory = aliases_.set_of(node)};
      site.roles.observes = access.atomic && access.reads && is_result_used(site, parents);
      sites_.push_back(site);
    }
    for_each_node(function.getBody(), [&](const clang::Stmt* node) {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
      if (!call || catalog_.definition_called_by(*call) || is_barrier(*call)) return;
      const std::string name = callee_name(*call);
      has_collective_call_ |= has_any_part(name, {"work_group_", "sub_group_", "_pipe"});
      if (name == "get_local_id" || name == "get_local_linear_id") {
        local_ids_.insert(call);
      } else if (has_any_part(name, {"local_size", "group", "_pipe"})) {
        group_queries_.insert(call);
      }
    });
  }

  // A failed compare-and-swap also stores what it saw, and a statement expression may hand its last value on.
  static bool is_result_used(const SharedSite& atomic, const clang::ParentMap& parents) {
    if (atomic.access->builtin.starts_with("atomic_compare_exchange")) return true;
    const clang::Stmt* parent = parents.getParentIgnoreParenCasts(const_cast<clang::CallExpr*>(&atomic.call()));
    if (llvm::isa<clang::CompoundStmt>(parent))
      return llvm::isa_and_nonnull<clang::StmtExpr>(parents.getParent(parent));
    return llvm::isa<clang::Expr>(parent) || parents.isConsumedExpr(&atomic.call());
  }

  Nodes nodes_where(SiteTest test, Nodes nodes = Nodes()) const {
    for (const SharedSite& site : sites_) {
      if (test(site)) nodes.insert(site.node->expression);
    }
    return nodes;
  }

  bool any_on_memory_of(const SharedSite& site, SiteTest test) const {
    return llvm::any_of(sites_, [&](const SharedSite& other) {
      return AliasSets::may_overlap(site.memory, other.memory) && test(other);
    });
  }

  Dependence dependence_on(Nodes sources, Dependence::On kind = Dependence::On::sources) const {
    return {kind, catalog_, functions_, {.nodes = std::move(sources), .aliases = &aliases_}};
  }

  /// A flag is memory that atomics only ever set, unlike a counter.
  bool is_on_flag(const SharedSite& site) const {
    const auto sets = [](const SharedSite& other) {
      return other.access->atomic && has_any_part(other.access->builtin, {"xchg", "exchange", "store"});
    };
    const auto counts = [&](const SharedSite& other) {
      return other.access->atomic && other.access->writes && !sets(other) && !only_loads(other);
    };
    return any_on_memory_of(site, sets) && !any_on_memory_of(site, counts);
  }

  // A volatile read polls if it is of a flag, or if its own value decides whether it is made again.
  void find_polls() {
    const auto may_poll = [](const SharedSite& site) { return site.is_plain_read() && site.is_volatile(); };
    const Dependence on_any = dependence_on(nodes_where(may_poll));
    for (SharedSite& site : sites_) {
      const clang::Expr* read = site.node->expression;
      if (site.access->atomic) {
        site.roles.polls = site.roles.observes && only_loads(site);
      } else if (may_poll(site)) {
        site.roles.polls = is_on_flag(site) || (on_any.controls(read) && dependence_on({read}).controls(read));
        site.roles.observes = site.roles.polls;
      }
    }
  }

  // What an opaque operation does is not known, so it may be an atomic of either kind.
  void find_acquired() {
    const Nodes observations = nodes_where([](const SharedSite& site) { return site.roles.observes; }, opaque_);
    const Dependence on_observations = dependence_on(observations, Dependence::On::awaited_sources);
    for (SharedSite& site : sites_) site.roles.acquired = on_observations.decides(*site.node);
  }

  void find_released() {
    const auto observes = [](const SharedSite& site) { return site.roles.observes; };
    for (SharedSite& site : sites_) {
      const bool may_stand_in = site.is_plain_store() && (site.is_volatile() || site.roles.acquired);
      site.roles.signals = site.access->atomic ? site.access->writes : may_stand_in && any_on_memory_of(site, observes);
    }
    const Precedence order(nodes_where([](const SharedSite& site) { return site.roles.signals; }, opaque_), catalog_,
                           functions_);
    for (SharedSite& site : sites_) site.roles.released = order.precedes_a_target(site.node->expression);
  }

  void find_guesses() {
    llvm::DenseMap<AliasSets::Set, Nodes> comparisons;
    for (const SharedSite& site : sites_) {
      const bool compares = has_any_part(site.access->builtin, {"cmpxchg", "compare_exchange", "_min", "_max"}) ||
                            (site.roles.observes && has_any_part(site.access->builtin, {"xchg", "exchange", "test"}));
      if (site.access->atomic && compares) comparisons[site.memory].insert(site.node->expression);
    }
    for (const auto& [memory, atomics] : comparisons) {
      const Precedence order(atomics, catalog_, functions_);
      for (SharedSite& site : sites_) {
        site.roles.guesses |= site.is_plain_read() && AliasSets::may_overlap(site.memory, memory) &&
                              order.precedes_a_target(site.node->expression);
      }
    }
  }

  // A local size of 1 is legal whenever the driver has the choice. The first work-item of a group has the local id
  // that it would have then, but it may load what others have made of theirs.
  void find_independence_of_group_size() {
    Nodes shape = group_queries_;
    shape.insert(opaque_.begin(), opaque_.end());
    const auto may_be_local = [](const SharedSite& site) { return site.access->space != AddressSpace::global; };
    const auto is_written = [](const SharedSite& site) { return site.access->writes; };
    const Dependence on_size = dependence_on(nodes_where(
        [&](const SharedSite& site) { return site.access->reads && any_on_memory_of(site, is_written); }, shape));

    shape.insert(local_ids_.begin(), local_ids_.end());
    const Dependence on_shape = dependence_on(nodes_where(may_be_local, shape));
    for (SharedSite& site : sites_) {
      if (site.node->form == SiteForm::copy || site.access->space == AddressSpace::local) continue;
      site.roles.at_any_group_size = !on_shape.decides(*site.node);
      site.roles.at_any_group_size_if_first = !site.roles.at_any_group_size && !on_size.decides(*site.node);
    }
  }

  const Catalog& catalog_;
  const std::vector<const clang::FunctionDecl*>& functions_;
  const AliasSets aliases_;
  std::vector<SharedSite> sites_;
  Nodes opaque_;
  Nodes local_ids_;
  Nodes group_queries_;
  bool has_collective_call_ = false;
};

/// Says whether the node may make work-items wait for each other, in a way that is not a barrier.
bool may_synchronize(const Catalog& catalog, const clang::Stmt* node) {
  const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
  if (!call) return llvm::isa<clang::AsmStmt>(node);
  if (catalog.definition_called_by(*call) || is_barrier(*call)) return false;
  const std::string name = builtin_name(*call);
  return name.empty() || name.starts_with("__") || is_group_function(*call) ||
         has_any_part(name, {"sub_group", "_pipe", "enqueue_", "arm_", "amd_", "intel_"});
}

/// Gives the name of a scope that is a constant, and otherwise nothing.
llvm::StringRef name_of_scope(const clang::Expr& scope) {
  const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(scope.IgnoreParenCasts());
  const auto* constant = name ? llvm::dyn_cast<clang::EnumConstantDecl>(name->getDecl()) : nullptr;
  return constant ? constant->getName() : "";
}

}  // namespace

KernelRaceRoles find_race_roles(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions) {
  return RoleFinder(catalog, functions).find();
}

bool is_ordered_only_by_barriers(const Catalog& catalog, const std::vector<const clang::FunctionDecl*>& functions) {
  bool has_atomics = false;
  for (const clang::FunctionDecl* function : functions) {
    if (any_node(function->getBody(), [&](const clang::Stmt* node) { return may_synchronize(catalog, node); }))
      return false;
    for (const uint32_t number : catalog.facts_of(function).sites) {
      const AccessSite& access = catalog.program().sites[number];
      const bool is_volatile = catalog.site(number).expression->getType().isVolatileQualified();
      if (is_volatile && access.space != AddressSpace::private_) return false;
      has_atomics |= access.atomic;
    }
  }
  if (!has_atomics) return true;
  const auto takes_part_in_protocol = [](const auto& entry) { return entry.second.observes || entry.second.guesses; };
  return llvm::none_of(find_race_roles(catalog, functions).by_site, takes_part_in_protocol);
}

const clang::Expr* scope_argument_of(const clang::CallExpr& atomic) {
  const clang::FunctionDecl* callee = atomic.getDirectCallee();
  const unsigned last = atomic.getNumArgs() - 1;
  const bool is_scope = callee->getParamDecl(last)->getType().getAsString().find("memory_scope") != std::string::npos;
  return is_scope ? atomic.getArg(last) : nullptr;
}

bool is_narrow_scope(const clang::Expr& scope) {
  const llvm::StringRef width = name_of_scope(scope);
  return width == "memory_scope_work_item" || width == "memory_scope_sub_group" || width == "memory_scope_work_group";
}

bool surely_spans_groups(const clang::CallExpr& atomic) {
  const clang::Expr* scope = scope_argument_of(atomic);
  return !scope || has_any_part(name_of_scope(*scope), {"memory_scope_device", "memory_scope_all_"});
}

}  // namespace clvet::compiler
