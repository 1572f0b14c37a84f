// Rewrites the body of one function. Checks are GNU statement expressions, so each operand is evaluated once and in
// the order that Clang would take.
#pragma once

#include <clang/AST/ParentMap.h>
#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/rewrite/reading_loop.hpp"
#include "compiler/rewrite/source_text.hpp"
#include "compiler/rewrite/twin_plan.hpp"

namespace clvet::compiler {

/// Whether values of this type have an object that travels beside them.
bool carries_object(clang::QualType type);
/// The variable that holds the object of a function's parameter.
std::string parameter_object_name(unsigned index);

class FunctionRewriter {
 public:
  FunctionRewriter(TwinPlan& plan, const clang::FunctionDecl& function, const SourceText& source);

  /// `prologue` must declare the context and the parameters' objects, unless they are parameters themselves.
  std::string rewrite_body(const std::string& prologue);

 private:
  using Rewritten = std::optional<std::string>;

  /// Code that finds the address of an access and its object.
  struct Target {
    uint32_t site = 0;
    uint32_t slot = 0;
    std::string setup;
    std::string pointer;  // the variables that `setup` declares
    std::string object;
    std::string address;
    std::string lvalue;       // what is accessed, in terms of `pointer`
    std::string selection;    // such as ".xz"; `pointer` is then to the whole vector
    uint64_t whole_size = 0;  // of what `pointer` points to
    std::string whole_type;
    llvm::SmallVector<uint32_t, 4> lanes;
    std::string pending;      // the name of a Pending that a read fills in, in place of a report
    std::string moved_marks;  // for a store, the variable that points to the written-bytes shadow of its source
  };

  /// What becomes of a value that is read. It decides how many of its bytes must have been written.
  enum class Use : uint8_t { whole, in_part, moved, dropped };

  /// Beside a variable, it says whether the value was read from unwritten bytes.
  struct Pending {
    std::string name;
    uint32_t site = 0;
  };

  /// The quick copy of a loop, while it is being written.
  struct QuickCopy {
    const ReadingLoop* loop = nullptr;
    std::string way_out;  // the label of the careful copy
  };

  // function_rewriter.cpp
  std::string render_statement(const clang::Stmt& statement);
  std::string render(const clang::Stmt* node);
  std::string render_children(const clang::Stmt* node);
  void collect(const clang::Stmt* node, std::vector<Replacement>& replacements);
  void collect_declarations(const clang::DeclStmt& declarations, std::vector<Replacement>& replacements);
  Rewritten rewrite(const clang::Stmt* node);
  Rewritten rewrite_expression(const clang::Expr& expression);
  Rewritten rewrite_call(const clang::CallExpr& call);
  std::string rewrite_user_call(const clang::CallExpr& call, const clang::FunctionDecl& definition);
  std::string value_type(const clang::Expr& value) const;
  std::string fresh(const char* stem);

  // provenance.cpp
  std::string object_of(const clang::Expr* value);
  std::string object_of_cast(const clang::CastExpr& cast);
  std::string object_of_lvalue(const clang::Expr* lvalue);
  std::string object_of_variable(const clang::VarDecl& variable);
  std::string object_held_in(const clang::Expr* lvalue);
  std::string object_of_sampler(const clang::Expr* sampler);
  std::string untraced();
  std::string unbounded(AddressSpace space);
  const std::string& holder(const void* owner);
  const clang::VarDecl* traced_variable(const clang::Expr* lvalue) const;
  bool is_traced(const clang::VarDecl& variable) const;
  std::string passing_object(const clang::Expr& pointer, const std::string& type, const std::string& to);
  Rewritten rewrite_pointer(const clang::Expr& expression);
  Rewritten rewrite_escape(const clang::Expr& pointer, const clang::Expr& lvalue);
  std::string introduce_local(const clang::VarDecl& variable);

  // accesses.cpp
  std::optional<uint32_t> watched_site(const clang::Expr* lvalue);
  Target aim_at_lvalue(uint32_t site);
  void aim(Target& target, const std::string& object, const std::string& address);
  std::string check(const Target& target) const;
  std::string part_helper(bool stores, AddressSpace space);
  std::string load(const Target& target, const std::string& ok, const std::string& value, Use use);
  std::string load_part(const Target& target, const std::string& into);
  std::string store(const Target& target, const std::string& ok, const std::string& value);
  bool needs_parts(const AccessSite& site) const;
  bool may_write_memory(const clang::Expr& expression) const;
  Rewritten rewrite_read(const clang::Expr& lvalue, const clang::Expr& value);
  Rewritten rewrite_assignment(const clang::BinaryOperator& assignment);
  Rewritten rewrite_step(const clang::UnaryOperator& step);

  // following.cpp
  static std::string check_written(const Target& target, const std::string& place, Use use);
  std::string follow_read(const Target& target, const std::string& value, Use use) const;
  std::string follow_write(const Target& target, const std::string& value) const;
  std::string check_finite(const Target& target, const std::string& value, bool stores) const;
  Use use_of(const clang::Expr& value) const;
  bool is_move(const clang::BinaryOperator& assignment) const;
  const Pending* postpone_check(const clang::Expr& value, uint32_t site);
  Rewritten rewrite_use(const clang::ImplicitCastExpr& read);

  // builtin_calls.cpp
  std::vector<std::string> hold_arguments(const clang::CallExpr& call, std::string& setup);
  Target aim_at_argument(uint32_t site, const std::vector<std::string>& arguments);
  std::string rewrite_pointer_call(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites);
  std::string partial_vector_call(const clang::CallExpr& call, const Target& target, std::vector<std::string> arguments,
                                  const std::string& assign);
  std::string rewrite_copy(const clang::CallExpr& call, llvm::ArrayRef<uint32_t> sites);
  Rewritten rewrite_image_call(const clang::CallExpr& call, uint32_t site);

  // execution.cpp
  Rewritten rewrite_return(const clang::ReturnStmt& statement);
  std::string result_type();
  std::string epilogue() const;
  std::string tick(const clang::CallExpr& barrier);
  std::string event_key(const EventPlace& place);
  std::string event_of_copy(const clang::CallExpr& copy, std::string& setup);
  std::string rewrite_wait(const clang::CallExpr& wait);
  const clang::BinaryOperator* division_by(const clang::Stmt* node) const;
  std::string rewrite_divisor(const clang::BinaryOperator& division);

  // quick_loops.cpp
  Rewritten rewrite_loop(const clang::Stmt& statement);
  std::string render_rounds(const ReadingLoop& loop, const std::string& condition);
  std::string quick_copy(const ReadingLoop& loop);

  // voting.cpp
  bool votes() const { return plan_.meetings.voting.contains(&function_); }
  std::string start_of_round() const;
  std::string end_of_round() const;
  std::string detour();
  std::string rewrite_turn(const clang::Stmt& statement);
  std::string rewrite_meeting(const clang::Stmt& statement, const clang::CallExpr& call);

  TwinPlan& plan_;
  const clang::FunctionDecl& function_;
  const clang::ASTContext& context_;
  const SourceText& source_;
  const clang::ParentMap parents_;
  uint32_t names_used_ = 0;
  std::string declarations_;                    // for the top of the body
  std::map<const void*, std::string> holders_;  // object variables, by the variable or expression they belong to
  std::optional<QuickCopy> quick_;
  std::map<const clang::VarDecl*, Pending> pending_;
  std::vector<uint32_t> places_;          // where a work-item can go on by itself
  std::vector<uint32_t> waiting_calls_;   // where the whole group must
  const clang::Stmt* meeting_ = nullptr;  // these three have their wrapping, and are now being rendered inside it
  const clang::Stmt* turn_ = nullptr;
  const clang::Stmt* divisor_ = nullptr;
};

}  // namespace clvet::compiler
