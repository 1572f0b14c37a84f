#pragma once

#include <stdexcept>

namespace clvet::compiler {

/// Ends the writing of a twin. Its text finishes the sentence "there is no twin, because ...".
struct CannotRewrite : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace clvet::compiler
