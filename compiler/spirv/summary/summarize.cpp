// Walks a kernel's control flow: calls are inlined, branches are joined, and a loop's body runs for all rounds at once.
#include "compiler/spirv/summary/summarize.hpp"

#include <algorithm>
#include <utility>

#include "compiler/spirv/summary/machine.hpp"

namespace clvet::compiler::spirv {
namespace {

// This covers a loop over three dimensions, whose counter indexes private arrays that closed forms would forget.
constexpr int kMostUnrolledRounds = 4;

/// Holds what the walk has learnt about a loop, in any call of its function.
struct LoopKnowledge {
  std::vector<uint32_t> slots;  // of the values that are defined in it, but for its header's phis
  LoopChanges changes;
  bool is_long = false;
  bool has_flag = false;
};

struct Walk {
  Machine& machine;
  const Catalog& catalog;
  const Kernel& kernel;
  std::set<const FunctionFacts*> prepared;
  std::map<const Block*, LoopKnowledge> loops;
};

class CallWalker {
 public:
  CallWalker(Walk& walk, const FunctionFacts& facts, Caller caller)
      : walk_(walk),
        machine_(walk.machine),
        graph_(machine_.graph),
        state_(machine_.state),
        module_(walk.catalog.module),
        facts_(facts),
        flow_(facts.flow),
        caller_(caller),
        visits_(flow_.blocks().size()) {}

  /// The parameters are defined already.
  Value run() {
    if (!flow_.is_reducible()) throw CannotSummarise("it has a loop with two entries");
    if (walk_.prepared.insert(&facts_).second) choose_slots();
    const State::Path before = state_.path();
    run_region(0, kNoBlock);
    Value result = land(kNoBlock);
    if (state_.live()) state_.restore_path(before);
    for (const Id variable : facts_.variables) {
      if (!module_.is_global(module_[variable])) state_.end_variable(machine_.object_of(variable));
    }
    return result;
  }

 private:
  /// An edge holds the executions that have left a block and have not arrived yet. A return leads to kNoBlock.
  struct Edge {
    uint32_t from;
    uint32_t to;
    uint64_t time;
    State state;
    Value value;
  };
  /// A jump is remembered after its edge has been joined with others.
  struct Jump {
    uint32_t from;
    uint32_t to;
    uint64_t time;
  };
  struct Visit {
    uint64_t time = 0;
    State::Path path;
  };
  struct Snapshot {
    State state;
    Trace::Mark mark;
    uint64_t time;
  };

  // Only two kinds of value must be joined and rewritten with the state: a phi, and what is used after its loop.
  void choose_slots() {
    std::unordered_map<Id, uint32_t> homes;
    for (uint32_t block = 0; block < flow_.blocks().size(); ++block) {
      for (const Instruction& instruction : flow_[block].instructions) homes[instruction.result] = block;
    }
    std::set<Id> slotted;
    for (uint32_t block = 0; block < flow_.blocks().size(); ++block) {
      for (const Instruction& instruction : flow_[block].instructions) {
        if (module_.is_commentary(instruction)) continue;
        if (instruction.op == Code::OpPhi) slotted.insert(instruction.result);
        for (const Id id : instruction.possible_ids()) {
          const auto home = homes.find(id);
          if (id != 0 && home != homes.end() && !flow_.lies_in(block, flow_[home->second].loop)) slotted.insert(id);
        }
      }
    }
    for (const Id id : slotted) {
      const uint32_t slot = machine_.slot_of(id);
      for (uint32_t loop = flow_[homes[id]].loop; loop != kNoBlock; loop = flow_[loop].outer_loop) {
        if (loop != homes[id] || module_[id].op != Code::OpPhi) walk_.loops[&flow_[loop]].slots.push_back(slot);
      }
    }
  }

  /// Runs `first` from the present state, and then the other blocks of the loop.
  void run_region(uint32_t first, uint32_t loop) {
    run_block(first);
    graph_.spend(flow_.blocks().size() - first);
    for (uint32_t block = first + 1; block < flow_.blocks().size(); ++block) {
      const bool is_header = flow_[block].loop == block;
      if ((is_header ? flow_[block].outer_loop : flow_[block].loop) != loop) continue;
      land(block);
      if (!state_.live()) continue;
      simplify_path(block, loop);
      is_header ? run_loop(block) : run_block(block);
    }
  }

  // The latest edges are joined first, since their paths are the nearest to each other.
  Value land(uint32_t block) {
    Value value;
    state_ = State::dead();
    graph_.spend(edges_.size());
    for (size_t index = edges_.size(); index-- > 0;) {
      Edge& edge = edges_[index];
      if (edge.to != block || !edge.state.live()) continue;
      const bool is_first = !state_.live();
      const NodeId chooser = edge.state.join(graph_, state_);
      value = is_first ? edge.value : select_value(graph_, chooser, edge.value, value);
      state_ = std::move(edge.state);
    }
    std::erase_if(edges_, [&](const Edge& edge) { return edge.to == block; });
    return value;
  }

  // If all that passed the block's dominator has arrived here, the dominator's path holds again.
  void simplify_path(uint32_t block, uint32_t loop) {
    uint32_t earlier = flow_[block].dominator;
    while (flow_[earlier].loop != loop && flow_.lies_in(earlier, loop)) earlier = flow_[earlier].dominator;
    const auto has_gone_elsewhere = [&](const Edge& edge) {
      return edge.time > visits_[earlier].time && flow_.dominates(earlier, edge.from);
    };
    const auto leaves = [&](const Jump& jump) {
      return flow_.dominates(earlier, jump.from) && (jump.to == kNoBlock || !flow_.dominates(earlier, jump.to));
    };
    const std::span since(std::ranges::upper_bound(jumps_, visits_[earlier].time, {}, &Jump::time), jumps_.end());
    graph_.spend(since.size());
    if (std::ranges::none_of(edges_, has_gone_elsewhere) && std::ranges::none_of(since, leaves)) {
      state_.restore_path(visits_[earlier].path);
    }
  }

  void run_block(uint32_t block) {
    visits_[block] = {++time_, state_.path()};
    for (const Instruction& instruction : flow_[block].instructions) {
      if (!state_.live()) return;
      if (instruction.op == Code::OpPhi || module_.is_commentary(instruction)) continue;
      if (instruction.op == Code::OpFunctionCall && module_.function(instruction[0])->is_defined()) {
        call(instruction);
      } else {
        machine_.execute(instruction, facts_, caller_);
      }
    }
    leave_block(block);
  }

  void call(const Instruction& call) {
    const FunctionFacts& callee = walk_.catalog.facts_of(call[0]);
    for (size_t index = 0; const Instruction* parameter : callee.function.parameters) {
      const Value argument = machine_.value_of(call[++index]);
      if (is_variable(module_, parameter->result)) {
        const uint64_t size = walk_.catalog.types[walk_.catalog.types[parameter->type].element].size;
        machine_.create_variable(parameter->result, callee,
                                 machine_.bits.load_bytes(machine_.bits.pointee(argument), size));
      } else {
        machine_.define(parameter->result, argument);
      }
    }
    const Value result = CallWalker(walk_, callee, walk_.kernel.caller_after(call, caller_)).run();
    machine_.define(call.result, machine_.bits.as_type(result, walk_.catalog.types[call.type]));
  }

  void leave_block(uint32_t block) {
    const Instruction& end = flow_[block].terminator();
    const std::vector<uint32_t>& targets = flow_[block].successors;
    if (end.op == Code::OpBranch) {
      follow(block, targets[0], Graph::kTrue);
    } else if (end.op == Code::OpBranchConditional) {
      const NodeId condition = machine_.operations.number(end[0]);
      follow(block, targets[0], condition);
      follow(block, targets[1], graph_.invert(condition));
    } else if (end.op == Code::OpSwitch) {
      const NodeId selector = machine_.operations.number(end[0]);
      const IntType type = int_type_of(walk_.catalog.types.of(end[0]));
      NodeId no_match = Graph::kTrue;
      for (size_t index = 0; const auto& [value, label] : cases_of(walk_.catalog.types, end)) {
        const NodeId matches = graph_.equal(selector, graph_.convert(graph_.constant(value), type));
        follow(block, targets[++index], matches);
        no_match = graph_.both(no_match, graph_.invert(matches));
      }
      follow(block, targets[0], no_match);
    } else if (end.op != Code::OpUnreachable) {
      const Value result = end.op == Code::OpReturnValue ? machine_.value_of(end[0]) : Value();
      edges_.push_back({block, kNoBlock, ++time_, state_, result});
    }
    if (end.op == Code::OpUnreachable) jumps_.push_back({block, kNoBlock, ++time_});
    state_ = State::dead();
  }

  void follow(uint32_t from, uint32_t to, NodeId condition) {
    graph_.spend(state_.weight());
    State taken = state_;
    taken.assume(graph_, condition);
    if (!taken.live()) return;
    for (const Instruction& phi : flow_[to].instructions) {
      for (size_t at = 0; phi.op == Code::OpPhi && at < phi.operands().size(); at += 2) {
        if (phi[at + 1] == flow_[from].label())
          taken.set_variable(machine_.slot_of(phi.result), machine_.value_of(phi[at]));
      }
    }
    edges_.push_back({from, to, ++time_, std::move(taken), {}});
    jumps_.push_back({from, to, time_});
  }

  Snapshot snapshot() const { return {state_, machine_.trace.mark(), time_}; }

  void roll_back(const Snapshot& to) {
    graph_.spend(4 * to.state.weight());
    state_ = to.state;
    machine_.trace.rewind(to.mark);
    std::erase_if(edges_, [&](const Edge& edge) { return edge.time > to.time; });
    jumps_.erase(std::ranges::upper_bound(jumps_, to.time, {}, &Jump::time), jumps_.end());
  }

  /// Leaves the state of the executions that go round again.
  void run_round(uint32_t header) {
    run_region(header, header);
    land(header);
    for (const uint32_t slot : walk_.loops[&flow_[header]].slots) state_.end_variable(slot);
  }

  void run_loop(uint32_t header) {
    LoopKnowledge& known = walk_.loops[&flow_[header]];
    for (const uint32_t slot : known.slots) state_.end_variable(slot);
    const Snapshot start = snapshot();
    for (int round = 0; !known.is_long && round < kMostUnrolledRounds; ++round) {
      run_round(header);
      if (!state_.live()) return;
    }
    known.is_long = true;
    roll_back(start);
    if (!known.has_flag) {
      run_all_rounds(header, known);
      known.has_flag = std::ranges::any_of(known.changes, [&](const auto& change) {
        const Value* variable = start.state.variable(change.first.first);
        const Scalar* scalar = variable != nullptr ? scalar_at(*variable, change.first.second) : nullptr;
        return scalar != nullptr && scalar->size == 1 && !change.second.lost;
      });
      if (!known.has_flag) return;
      roll_back(start);
    }
    // A flag that one round sets for the next has no closed form. DPC++ wraps a kernel whose range it rounds up in such
    // a loop, which runs once. With the first round peeled off, a launch can show that the rest is never reached.
    run_round(header);
    if (state_.live()) keep_those_that_stay(header);
    if (state_.live()) run_all_rounds(header, known);
  }

  void keep_those_that_stay(uint32_t header) {
    const Snapshot before = snapshot();
    run_block(header);
    NodeId stays = Graph::kFalse;
    std::erase_if(edges_, [&](const Edge& edge) {
      if (edge.time <= before.time || edge.to == kNoBlock || !flow_.lies_in(edge.to, header)) return false;
      stays = graph_.either(stays, conjunction(graph_, edge.state.path(), before.state.path().size()));
      return true;
    });
    state_ = before.state;
    state_.assume(graph_, stays);
  }

  void run_all_rounds(uint32_t header, LoopKnowledge& known) {
    const Snapshot start = snapshot();
    std::optional<Loop> loop;
    do {
      roll_back(start);
      loop.emplace(graph_, state_, known.changes);
      run_round(header);
    } while (loop->learn_changes(state_));
    machine_.trace.close_loop(*loop, std::exchange(state_, State::dead()), start.mark);
    for (Edge& edge : edges_) {
      if (edge.time > start.time) loop->leave(edge.state, edge.value);
    }
  }

  Walk& walk_;
  Machine& machine_;
  Graph& graph_;
  State& state_;
  const Module& module_;
  const FunctionFacts& facts_;
  const Flow& flow_;
  const Caller caller_;
  std::vector<Visit> visits_;  // the latest of each block
  std::vector<Edge> edges_;
  std::vector<Jump> jumps_;  // in order of time
  uint64_t time_ = 0;
};

}  // namespace

KernelInfo summarize(const Catalog& catalog, const Kernel& kernel, ProgramBudget& budget) {
  KernelInfo info = kernel.info;
  budget.spend_on(info.summary, [&](StepBudget& steps) {
    for (const FunctionFacts* facts : kernel.functions) {
      if (!facts->opaque.empty()) throw CannotSummarise(facts->opaque.front()->describe() + " may touch any memory");
    }
    Machine machine(catalog, kernel, steps, info);
    machine.define_kernel_parameters();
    Walk walk{machine, catalog, kernel};
    CallWalker(walk, *kernel.functions.front(), kNoCaller).run();
    info.summary = machine.finish();
  });
  if (!info.summary.failure.empty()) info.parameters = kernel.info.parameters;
  return info;
}

}  // namespace clvet::compiler::spirv
