// Says which bytes of its arguments a launch touches, and what the values in them are.
#pragma once

#include <span>

#include "common/stored/contents.hpp"
#include "layer/model/command.hpp"

namespace clvet::results {

/// Holds whole elements of a memory object, or all of an image.
struct TypedRange {
  ByteRange bytes;  // within the memory object
  stored::ElementType type;
  uint64_t first = 0;  // the index of the first element, from the kernel's pointer

  friend bool operator==(const TypedRange&, const TypedRange&) = default;
};

/// Widens these bytes of the access's storage to whole elements. `launch` is null for a transfer.
TypedRange typed_range(const Launch* launch, const Access& access, ByteRange in_storage);

stored::ElementType type_of_value(const Launch& launch, size_t index);

bool has_atomics(const Launch& launch);

/// Replaces each pointer into an SVM allocation with its offset there, and says whether there was one. `offset` is
/// that of the bytes within their object. Call it with no lock held.
bool replace_svm_pointers(std::span<char> bytes, uint64_t offset);

}  // namespace clvet::results
