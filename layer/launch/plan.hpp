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

/// Call it with no lock held, since it may build a twin.
LaunchPlan make_plan(const Command& command);

}  // namespace clvet::launch
