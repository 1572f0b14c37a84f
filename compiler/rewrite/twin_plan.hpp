// What the functions of one twin share: which checks it has, and the numbers of its slots and objects.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/twin_source.hpp"
#include "compiler/catalog/catalog.hpp"
#include "compiler/rewrite/dependence.hpp"
#include "compiler/rewrite/synchronisation.hpp"

namespace clvet::compiler {

class TwinPlan {
 public:
  TwinPlan(const Catalog& catalog, const TwinRequest& request, size_t kernel_index, bool looks_up_pointers);

  const Catalog& catalog;
  const TwinRequest& request;
  const KernelInfo& info;
  const clang::FunctionDecl* const kernel;
  const std::vector<const clang::FunctionDecl*> functions;
  TwinSource source;  // all but its units
  MeetingPlan meetings;
  EventPlan events;
  llvm::DenseSet<uint32_t> guessing_reads;  // sites that count as atomic
  bool tracks_copies = false;
  bool checks_alignment = false;
  bool links_units = false;

  // Found while the functions are written.
  bool has_untraced_pointers = false;
  uint32_t lenient_spaces = 0;    // a bit for each space that holds things that look-ups cannot find
  std::set<std::string> helpers;  // definitions to put before the user's code

  const AccessSite& site(uint32_t number) const { return catalog.program().sites[number]; }
  bool checks_bounds(uint32_t site) const;
  /// Whether deep checks follow what the site does.
  bool follows(uint32_t site) const;
  bool watches(uint32_t site) const { return checks_bounds(site) || follows(site); }
  bool votes() const { return !meetings.voting.empty() || !meetings.varying_copies.empty(); }

  uint32_t slot_of(uint32_t site);
  uint32_t slot_of(const clang::Expr& place, const clang::ASTContext& context);
  /// Nothing for a variable that the catalogue does not list.
  std::optional<uint32_t> object_of(const clang::VarDecl* variable);
  /// Where an object's words start in the hidden argument. Any number past the last object gives their total.
  uint32_t first_word_of(uint32_t object) const;
  /// The name that a function has once it is rewritten.
  std::string name_of(const clang::FunctionDecl* definition) const;
  void add_gap(const std::string& what, const clang::Stmt& place, const clang::ASTContext& context);

 private:
  void survey(const clang::FunctionDecl& function);
  void survey_cast(const clang::CastExpr& cast, const clang::ASTContext& context);
  void survey_variable(const clang::VarDecl& variable, const clang::FunctionDecl& user);
  void plan_deep_checks();
  uint32_t granule_for(AddressSpace space, const TypeInfo& element) const;
  bool has_words(uint32_t object) const;

  std::optional<Dependence> on_atomics_;
  llvm::DenseMap<uint32_t, uint32_t> site_slots_;
  llvm::DenseMap<const clang::Expr*, uint32_t> other_slots_;
  llvm::DenseMap<uint32_t, uint32_t> variable_objects_;
  std::vector<const clang::VarDecl*> local_variables_;
  bool reinterprets_pointers_ = false;
  bool has_copies_ = false;
  bool has_sub_group_barriers_ = false;
};

}  // namespace clvet::compiler
