#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace clvet {

/// A subsystem keeps its own data with an object here, one value of each type. The data is no part of the object's
/// state, so its owner may write it through a const object.
class Attachments {
 public:
  template <class T>
  T* find() const {
    for (const auto& [key, value] : values_) {
      if (key == &kKey<T>) return static_cast<T*>(value.get());
    }
    return nullptr;
  }

  /// Makes the value on first use.
  template <class T>
  T& get() const {
    if (T* found = find<T>()) return *found;
    return *static_cast<T*>(values_.emplace_back(&kKey<T>, std::make_shared<T>()).second.get());
  }

 private:
  template <class T>
  static constexpr char kKey = 0;

  mutable std::vector<std::pair<const void*, std::shared_ptr<void>>> values_;
};

}  // namespace clvet
