#pragma once

#include <new>
#include <utility>

namespace clvet {

/// Holds a static that is never destroyed, because applications call OpenCL from their own static destructors.
template <class T>
class Forever {
 public:
  template <class... Arguments>
  explicit Forever(Arguments&&... arguments) {
    new (bytes_) T(std::forward<Arguments>(arguments)...);
  }

  T& operator*() { return *std::launder(reinterpret_cast<T*>(bytes_)); }
  T* operator->() { return &**this; }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

}  // namespace clvet
