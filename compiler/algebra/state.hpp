// A state holds what is known at one point of a kernel: the conditions that lead there, and the contents of private
// variables.
#pragma once

#include <memory>
#include <vector>

#include "compiler/algebra/graph.hpp"

namespace clvet::compiler {

/// A scalar is one number or pointer inside a value.
struct Scalar {
  enum class Kind : uint8_t {
    integer,
    pointer,        // `number` bytes into the object that the node `object` numbers
    whole_float,    // a float that equals `number`
    bounded_float,  // a float that rounds down to `number` and up to `object`
    float_bits,     // a float whose representation is `number`
    derived_float,  // a float of any value, computed from `number`, which is an index held in a float
  };

  Kind kind = Kind::integer;
  IntType type;  // Only an integer has this.
  uint8_t size = 0;
  uint64_t offset = 0;  // within the value
  NodeId number = kNoNode;
  NodeId object = kNoNode;

  bool same_shape(const Scalar& other) const { return kind == other.kind && type == other.type && size == other.size; }
};

/// The scalars ascend by offset. Nothing is known of the bytes that no scalar covers.
using Value = std::vector<Scalar>;

const Scalar* scalar_at(const Value& value, uint64_t offset);
/// Gives the scalars that lie wholly within some bytes, as a value of its own.
Value extract(const Value& value, uint64_t offset, uint64_t size);
void overwrite(Value& value, uint64_t offset, uint64_t size, const Value& part);
Value select_value(Graph& graph, NodeId condition, const Value& if_true, const Value& if_false);
void substitute(Value& value, Substitution& substitution);

class State {
 public:
  struct Step {
    NodeId condition;
    NodeId guard;  // this condition and all before it
  };
  using Path = std::vector<Step>;

  static State dead();
  bool live() const { return live_; }

  const Path& path() const { return path_; }
  NodeId guard() const { return path_.empty() ? Graph::kTrue : path_.back().guard; }
  void assume(Graph& graph, NodeId condition);
  /// Gives the steps that copying the state takes.
  size_t weight() const { return path_.size() / 4 + variables_.size(); }
  /// Call this only when control is known to arrive here whenever it took that path.
  void restore_path(const Path& path) { path_ = path; }

  uint32_t variable_count() const { return static_cast<uint32_t>(variables_.size()); }
  /// Gives null for a variable that is not in scope.
  const Value* variable(uint32_t number) const {
    return number < variables_.size() ? variables_[number].get() : nullptr;
  }
  void set_variable(uint32_t number, Value value);
  void end_variable(uint32_t number);

  /// Adds the executions of another state, none of which are also this one's. Gives a condition that holds for the
  /// executions that were this state's before, and not for the others.
  NodeId join(Graph& graph, const State& other);
  /// Leaves the first `kept_steps` of the path alone.
  void substitute(Graph& graph, Substitution& substitution, size_t kept_steps);

 private:
  NodeId join_paths(Graph& graph, const Path& other);

  Path path_;
  std::vector<std::shared_ptr<const Value>> variables_;
  bool live_ = true;
};

/// Joins all conditions of a path from one step on.
NodeId conjunction(Graph& graph, const State::Path& path, size_t from);

}  // namespace clvet::compiler
