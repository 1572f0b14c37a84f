#pragma once

namespace clvet::inferred_types {

/// Starts inferring the type of number in each buffer.
void install();

}  // namespace clvet::inferred_types
