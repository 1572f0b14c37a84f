#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace clvet {

/// Data that a subsystem keeps with an object, one value of each type.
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
  T& get() {
    if (T* found = find<T>()) return *found;
    return *static_cast<T*>(values_.emplace_back(&kKey<T>, std::make_shared<T>()).second.get());
  }

 private:
  template <class T>
  static constexpr char kKey = 0;

  std::vector<std::pair<const void*, std::shared_ptr<void>>> values_;
};

}  // namespace clvet
