// A summary holds a kernel's accesses as expressions over its work-item ids and arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace clvet {

/// This indexes AccessSummary::nodes. Operands come before their users.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr uint32_t kNoSite = UINT32_MAX;
inline constexpr uint32_t kNoLoop = UINT32_MAX;

/// Each operation works on mathematical integers, and its result is then fitted to the node's type.
enum class Op : uint8_t {
  constant,      // `value`
  argument,      // the bytes of parameter `index` from offset `value` on
  sampler,       // the CLK_ bits of parameter `index`
  is_null,       // whether parameter `index` is NULL
  image_extent,  // of parameter `index`, along coordinate `value`
  opaque,        // any value of the type: loaded data, or something that is not modelled
  iteration,     // counts the rounds of one loop from 0; guards say which rounds happen
  invariant,     // whether AccessSummary::invariants[index] is shown to hold for this launch

  // These are the work-item functions of dimension `index`.
  global_id,
  local_id,
  group_id,
  local_size,
  enqueued_local_size,
  group_count,
  global_size,
  global_offset,
  dimensions,

  convert,
  add,
  subtract,
  multiply,
  divide,       // rounds towards zero; by zero it gives any value, as does `remainder`
  remainder,    // takes the sign of the dividend
  shift_left,   // the amount is never negative, and is not masked
  shift_right,  // rounds down
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  select,  // condition, if true, if false

  // These are conditions, which are 0 or 1.
  less,
  equal,
  invert,
  both,
  either,
  reached,  // iteration, condition: whether the condition held in every earlier round
};

struct IntType {
  uint8_t bits = 0;  // 0 for a value of the analysis itself, which never wraps
  bool is_signed = true;

  friend bool operator==(IntType, IntType) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(bits, is_signed);
  }
};

/// Says what it means when a result does not fit its type. Poison is a value that a compiler may take for a different
/// one at each use. What is computed from it is poison, and a test of it may go either way and shows nothing.
/// An opaque node that `poisons` is poison always.
enum class Overflow : uint8_t {
  wraps,
  undefined,  // signed arithmetic; the result is poison
  poisons,    // The result is poison too, but no one operation of the source is to blame, so nothing is reported.
  narrows,    // an implicit conversion to a narrower type; wraps
  mul24,      // an operand of mul24 or mad24; any value results
  rounds,     // an integer held in a float whose significand has `bits - 1` bits; any value results
};

struct Node {
  Op op = Op::opaque;
  IntType type;
  Overflow overflow = Overflow::wraps;
  uint32_t index = 0;
  std::array<NodeId, 3> operands{kNoNode, kNoNode, kNoNode};
  uint64_t value = 0;

  friend bool operator==(const Node&, const Node&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(op, type, overflow, index, operands, value);
  }
};

/// Describes an index into an array that is only a part of its object: a member, or one dimension of several.
struct InnerIndex {
  NodeId index = kNoNode;
  uint64_t length = 0;
  std::string array;  // as the source names it

  friend bool operator==(const InnerIndex&, const InnerIndex&) = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(index, length, array);
  }
};

/// Describes one way in which a site is executed: a helper that is called twice gives two for each of its sites.
struct SummaryAccess {
  enum class Target : uint8_t {
    parameter,
    variable,
    image,    // An image is a parameter too.
    unknown,  // through a pointer of unknown origin; `object` is the AddressSpace
  };

  uint32_t site = kNoSite;
  Target target = Target::unknown;
  uint32_t object = 0;
  bool reads = false;
  bool writes = false;
  bool is_sparse = false;         // some bytes between the first and the last are left alone
  bool only_copies = false;       // it is one side of a plain copy from memory to memory
  bool numeric = false;           // it reads what is computed with, or writes what was computed, rather than mere bits
  uint32_t loop = 0;              // numbers the outermost loop around it; 0 outside loops
  uint32_t inner_loop = kNoLoop;  // This indexes AccessSummary::loops.
  uint32_t fences_before = 0;     // This many of AccessSummary::fences stand before it in program order.
  bool has_narrow_scope = false;  // It is an atomic whose memory scope may leave out other work-groups.
  uint32_t object_alignment = 1;  // Only a variable has this.
  NodeId guard = kNoNode;
  NodeId offset = kNoNode;  // bytes from the start of the object, like `end`; both absent for an image
  NodeId end = kNoNode;
  /// These coordinates must lie inside the image.
  std::array<NodeId, 3> coordinates{kNoNode, kNoNode, kNoNode};
  NodeId sampler = kNoNode;
  bool float_coordinates = false;
  NodeId stored = kNoNode;          // A store has this if its whole value comes from ids and constants.
  uint32_t index_source = kNoSite;  // This site loads a value that the address is computed from.
  std::vector<InnerIndex> inner_indices;

  friend bool operator==(const SummaryAccess&, const SummaryAccess&) = default;

  /// Calls `visit` with a reference to each node that is present.
  template <class Self, class Visit>
  static void each_node(Self& access, Visit visit) {
    for (auto* node : {&access.guard, &access.offset, &access.end, &access.coordinates[0], &access.coordinates[1],
                       &access.coordinates[2], &access.sampler, &access.stored}) {
      if (*node != kNoNode) visit(*node);
    }
    for (auto& inner : access.inner_indices) visit(inner.index);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(site, target, object, reads, writes, is_sparse, only_copies, numeric, loop, inner_loop, fences_before,
            has_narrow_scope, object_alignment, guard, offset, end, coordinates, sampler, float_coordinates, stored,
            index_source, inner_indices);
  }
};

/// Describes one way in which a call that the whole group must make is executed, under a guard that may differ within
/// the group. Each condition compares a work-item with the first of its group, in the same rounds of all loops.
struct SummaryBarrier {
  uint32_t call = 0;             // This indexes KernelInfo::group_calls.
  NodeId only_item = kNoNode;    // The work-item makes the call, and the first one does not.
  NodeId only_leader = kNoNode;  // The first one makes it, and the work-item does not.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(call, only_item, only_leader);
  }
};

/// Describes one way in which a loop is executed that may have a second round.
struct SummaryLoop {
  uint32_t parent = kNoLoop;
  NodeId round = kNoNode;  // This is its iteration node. Data that is loaded inside it has later numbers.
  NodeId begun = kNoNode;  // A work-item begins the round. Only a loop with a fence inside has this.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(parent, round, begun);
  }
};

/// Describes one way in which a barrier orders local memory, or global memory, within a group.
struct SummaryFence {
  bool is_local = false;
  NodeId guard = kNoNode;
  uint32_t loop = kNoLoop;      // This is the innermost one around it.
  bool in_every_round = false;  // No work-item begins another round of that loop without having passed it.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_local, guard, loop, in_every_round);
  }
};

/// Says how much a summary knows of the ways in which work-items order their accesses.
enum class Ordering : uint8_t {
  unknown,      // Its loops and fences are not listed.
  also_others,  // They are, but atomics or other means may order accesses too. So no race is certain.
  only_fences,
};

/// Lists the conditions under which one kind of arithmetic goes wrong, anywhere in a kernel.
struct ValueRisks {
  bool is_listed = false;  // A launch that meets none of the conditions is safe only if this is set.
  std::vector<NodeId> conditions;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_listed, conditions);
  }
};

/// Names the value of a variable in an index, or of a number that an access loads.
struct NamedValue {
  std::string name;     // empty for a loaded number
  uint64_t offset = 0;  // of a loaded number within the access
  NodeId node = kNoNode;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, offset, node);
  }
};

/// Describes one evaluation of an ordering comparison.
struct Boundary {
  uint32_t comparison = 0;
  std::array<NodeId, 2> operands{kNoNode, kNoNode};
  NodeId test = kNoNode;  // Guards are computed from this node.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(comparison, operands, test);
  }
};

/// A site of the kernel that has no access here is never reached, or is safe whatever the launch.
struct AccessSummary {
  std::string failure = "it was not analysed";  // why the kernel could not be summarised; empty when it was
  std::vector<Node> nodes;
  std::vector<SummaryAccess> accesses;  // in program order
  std::vector<SummaryBarrier> barriers;
  Ordering ordering = Ordering::unknown;
  std::vector<SummaryLoop> loops;
  std::vector<SummaryFence> fences;  // in program order
  ValueRisks overflows;              // of signed sums, differences and products
  ValueRisks zero_divisors;
  /// Each invariant says that a loop variable stays far from overflow. Its nodes are the conditions under which
  /// the loop starts without it, and under which a round breaks it.
  std::vector<std::array<NodeId, 2>> invariants;
  // Only the summary of an Explanation has these.
  std::vector<std::vector<NamedValue>> notes;  // by access
  std::vector<Boundary> boundaries;

  /// Calls `visit` with a reference to each node that is used from outside the list of nodes.
  template <class Self, class Visit>
  static void each_root(Self& summary, Visit visit) {
    for (auto& access : summary.accesses) SummaryAccess::each_node(access, visit);
    for (auto& barrier : summary.barriers) {
      visit(barrier.only_item);
      visit(barrier.only_leader);
    }
    for (auto& loop : summary.loops) {
      visit(loop.round);
      if (loop.begun != kNoNode) visit(loop.begun);
    }
    for (auto& fence : summary.fences) visit(fence.guard);
    for (auto& condition : summary.overflows.conditions) visit(condition);
    for (auto& condition : summary.zero_divisors.conditions) visit(condition);
    for (auto& violations : summary.invariants) {
      for (auto& violation : violations) visit(violation);
    }
    for (auto& values : summary.notes) {
      for (auto& value : values) visit(value.node);
    }
    for (auto& boundary : summary.boundaries) {
      for (auto* node : {&boundary.operands[0], &boundary.operands[1], &boundary.test}) visit(*node);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(failure, nodes, accesses, barriers, ordering, loops, fences, overflows, zero_divisors, invariants, notes,
            boundaries);
  }
};

}  // namespace clvet
