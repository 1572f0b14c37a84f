#pragma once

#include <vector>

#include "common/kernel/twin_source.hpp"
#include "compiler/catalog/catalog.hpp"
#include "compiler/frontend/token_stream.hpp"

namespace clvet::compiler {

struct UnitToRewrite {
  const clang::ASTContext& context;
  const TokenStream& tokens;
};

/// Throws CannotRewrite.
TwinSource write_twin(const Catalog& catalog, const std::vector<UnitToRewrite>& units, const TwinRequest& request);

}  // namespace clvet::compiler
