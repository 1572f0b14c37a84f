#include "compiler/opencl_c/frontend/unread_functions.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>

namespace clvet::compiler {
namespace {

struct FunctionBody {
  clang::FunctionDecl* function = nullptr;
  uint32_t open = 0;
  uint32_t close = 0;
};

/// After an error, Clang may end a body at another brace than the one that matches.
bool has_matching_braces(const FunctionBody& body, const TokenStream& stream) {
  int depth = 0;
  for (uint32_t at = body.open; at <= body.close; ++at) {
    if (stream.tokens[at].text == "{") ++depth;
    if (stream.tokens[at].text == "}") --depth;
    if (depth == 0) return at == body.close;
  }
  return false;
}

/// The keys are the positions of the closing braces.
std::map<uint32_t, FunctionBody> function_bodies(clang::ASTContext& context, const TokenStream& stream) {
  std::map<uint32_t, FunctionBody> bodies;
  for (clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || function->isInvalidDecl() || !function->doesThisDeclarationHaveABody()) continue;
    const clang::Stmt* block = function->getBody();
    const auto open = block != nullptr ? stream.position_of(block->getBeginLoc()) : std::nullopt;
    const auto close = block != nullptr ? stream.position_of(block->getEndLoc()) : std::nullopt;
    if (!open || !close) continue;
    const FunctionBody body{.function = function, .open = *open, .close = *close};
    if (has_matching_braces(body, stream)) bodies.emplace(*close, body);
  }
  return bodies;
}

}  // namespace

const Obstacle* set_aside_functions(clang::ASTContext& context, const TokenStream& stream,
                                    const std::vector<Obstacle>& obstacles, UnreadFunctions& unread) {
  if (obstacles.empty()) return nullptr;
  const std::map<uint32_t, FunctionBody> bodies = function_bodies(context, stream);
  for (const Obstacle& obstacle : obstacles) {
    if (!obstacle.token) return &obstacle;
    const auto body = bodies.lower_bound(*obstacle.token);
    if (body == bodies.end() || body->second.open >= *obstacle.token) return &obstacle;
    clang::FunctionDecl* function = body->second.function;
    if (!unread.try_emplace(function, obstacle.reason).second) continue;
    const clang::Stmt* block = function->getBody();
    function->setBody(
        clang::CompoundStmt::Create(context, {}, clang::FPOptionsOverride(), block->getBeginLoc(), block->getEndLoc()));
  }
  return nullptr;
}

}  // namespace clvet::compiler
