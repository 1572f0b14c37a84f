// Models the built-in functions on integers that every language of OpenCL has, by their names in OpenCL C.
#pragma once

#include <span>
#include <string_view>

#include "compiler/algebra/graph.hpp"

namespace clvet::compiler {

NodeId saturate(Graph& graph, NodeId number, IntType type);

/// These mean the same for integers and for floats that hold integers. Like the next, it gives kNoNode for any other
/// name.
NodeId ordering_function(Graph& graph, std::string_view name, std::span<const NodeId> x);
NodeId integer_function(Graph& graph, std::string_view name, std::span<const NodeId> x, IntType type);

/// `id` is Op::global_id or Op::local_id.
NodeId linear_id(Graph& graph, Op id, IntType type);

}  // namespace clvet::compiler
