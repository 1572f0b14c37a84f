// Decides what runs in answer to a launch.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "layer/launch/twin/variants.hpp"
#include "layer/model/command.hpp"

namespace clvet::launch {

/// The application's kernel runs, and nothing is left to check.
struct RunProven {};

struct RunTwin {
  std::shared_ptr<const twin::Variant> variant;
};

/// A kernel that can have no twin runs on padded copies of these arguments. It still counts as unchecked.
struct RunWithCanaries {
  std::vector<size_t> padded;
  Unchecked reason;
};

/// The application's kernel runs as it is.
struct RunUnchecked {
  Unchecked reason;
};

using LaunchPlan = std::variant<RunProven, RunTwin, RunWithCanaries, RunUnchecked>;

/// Says whether the launch has a verdict that leaves something to check.
bool may_need_twin(const Launch& launch);

/// Returns what is known of a launch whose own kernel runs, whatever it may need.
LaunchPlan plan_without_changes(const Launch& launch);

/// Call it with no lock held, since it may build a twin.
LaunchPlan make_plan(const Command& command);

}  // namespace clvet::launch
