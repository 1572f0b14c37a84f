#pragma once

#include <cerrno>

namespace clvet {

/// Puts errno back at the end of its scope, so that the application sees only what its own calls leave there.
class ErrnoKept {
 public:
  ErrnoKept() = default;
  ~ErrnoKept() { errno = saved_; }
  ErrnoKept(const ErrnoKept&) = delete;
  ErrnoKept& operator=(const ErrnoKept&) = delete;

 private:
  int saved_ = errno;
};

}  // namespace clvet
