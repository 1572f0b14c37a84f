// OpenCL C 1.x has no atomic load, so an update by compare-and-swap starts with a plain read. A stale value does no
// harm there: the swap fails, and the loop tries again.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

/// Says whether the node is a compare-and-swap that expects a value it has seen, unlike a lock, which expects a
/// constant.
bool is_optimistic_update(const clang::Stmt* node);

/// Gives the sites that read the value which such an update expects.
llvm::DenseSet<uint32_t> find_expected_value_reads(const Catalog& catalog,
                                                   const std::vector<const clang::FunctionDecl*>& functions);

}  // namespace clvet::compiler
