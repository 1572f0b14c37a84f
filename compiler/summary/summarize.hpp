// Works out a kernel's access summary by executing its syntax tree on symbols.
#pragma once

#include "compiler/catalog/catalog.hpp"

namespace clvet::compiler {

/// `kernel` indexes the catalogue's kernels. A kernel that cannot be summarised gets a summary that says why.
AccessSummary summarize(const Catalog& catalog, size_t kernel);

}  // namespace clvet::compiler
