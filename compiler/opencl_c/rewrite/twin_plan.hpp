// Holds what the passes and the functions of one twin share, and numbers its slots and objects.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/twin_source.hpp"
#include "compiler/device/library.hpp"
#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

class TwinPlan {
 public:
  /// Throws CannotRewrite for a kernel that can have no twin.
  TwinPlan(const Catalog& catalog, const TwinRequest& request, size_t kernel_index, bool looks_up_pointers);

  const Catalog& catalog;
  const TwinRequest& request;
  const KernelInfo& info;
  const clang::FunctionDecl* const kernel;
  const std::vector<const clang::FunctionDecl*> functions;  // the kernel and all that it calls
  TwinSource source;                                        // its units are filled in last
  DeviceLibrary library;
  bool checks_alignment = false;

  // The pass for barrier divergence sets these when it is made, for the passes after it.
  llvm::DenseSet<const clang::FunctionDecl*> state_machines;
  llvm::DenseSet<const clang::CallExpr*> non_uniform_copies;

  // These are found while the functions are rewritten.
  bool has_untraced_pointers = false;
  std::set<twin_abi::Kind> kinds_of_value_checks;
  uint32_t lenient_spaces = 0;  // a bit for each address space that holds things that a look-up cannot find

  const AccessSite& site(uint32_t number) const { return catalog.program().sites[number]; }
  bool checks_bounds(uint32_t site) const;
  /// Says whether other work-items can reach the memory of a site through a pointer.
  bool is_in_shared_memory(uint32_t site) const;
  /// Says whether functions that may not be inlined must have external linkage.
  bool exports_functions() const;
  /// Lists the calls that the kernel can make, to built-ins too.
  const std::vector<const clang::CallExpr*>& calls() const { return calls_; }

  /// A pass calls this when it is made, to give shadow memory to every object that work-items share.
  void require_shadows();
  /// Numbers the objects that have words in the hidden argument, whose layout must be known before any code is written.
  void lay_out_objects();

  /// All value checks report through this slot.
  uint32_t slot_of_values() { return slot_of(*kernel->getBody(), kernel->getASTContext()); }
  uint32_t slot_of(uint32_t site);
  uint32_t slot_of(const clang::Stmt& place, const clang::ASTContext& context);
  /// Gives the check's number. It fills in the span.
  uint32_t add_value_check(const clang::Expr& place, const clang::ASTContext& context, ValueCheck check);
  /// Adds a value check that reports by itself, and gives the arguments that the functions of values.cl start with.
  Code reported_value_check(twin_abi::Kind kind, const clang::Expr& place, const clang::ASTContext& context,
                            ValueCheck check);
  /// Gives nothing for a variable that the catalogue does not list.
  std::optional<uint32_t> object_of(const clang::VarDecl* variable);
  /// Takes the number that the catalogue gives a variable or a temporary.
  uint32_t object_of_numbered(uint32_t variable);
  /// Says where an object's words start in the hidden argument. Any number past the last object gives their total.
  uint32_t first_word_of(uint32_t object) const;
  /// Gives the name that a function has once it is rewritten.
  std::string name_of(const clang::FunctionDecl* definition) const;

  /// The user gets a `not-checked` note for each of these two.
  void skip_check(std::string what, std::string why);
  void skip_access(const std::string& what, const clang::Stmt& place, const clang::ASTContext& context);

 private:
  void survey(const clang::FunctionDecl& function);
  void survey_cast(const clang::CastExpr& cast, const clang::ASTContext& context);
  void survey_variable(const clang::VarDecl& variable, const clang::FunctionDecl& user);
  uint32_t granule_for(AddressSpace space, const TypeInfo& element) const;
  bool has_words(uint32_t object) const;

  llvm::DenseMap<uint32_t, uint32_t> site_slots_;
  llvm::DenseMap<const clang::Stmt*, uint32_t> other_slots_;
  llvm::DenseMap<uint32_t, uint32_t> variable_objects_;
  std::vector<const clang::VarDecl*> local_variables_;
  std::vector<const clang::CallExpr*> calls_;
  bool reinterprets_pointers_ = false;
};

}  // namespace clvet::compiler
