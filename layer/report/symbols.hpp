// Turns stacks into functions, files and lines, by way of the clvet-symbolize program.
#pragma once

#include <span>
#include <vector>

#include "common/formats/record.hpp"
#include "layer/runtime/call_stack.hpp"

namespace clvet {

/// The application's frames of each stack, innermost first: those of clvet, the loader and libc's start-up are left
/// out. Only one thread at a time may call it, which the reporter's lock ensures.
std::vector<std::vector<Frame>> symbolize(std::span<const StackId> stacks);

/// Lets one run of the symbolizer serve many later calls of `symbolize`.
void prepare_symbols(std::span<const StackId> stacks);

}  // namespace clvet
