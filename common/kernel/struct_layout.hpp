// Describes a struct as the kernel's compiler or the host's lays it out, and compares two such descriptions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/numbers.hpp"

namespace clvet {

/// A member is a number, a vector or an array of those. The members of a nested struct are listed in its place.
struct Member {
  std::string name;  // such as "body.mass"
  std::string type;
  uint64_t offset = 0;
  uint64_t size = 0;
  NumberKind number = NumberKind::other;  // A union or an array of structs is `other`, and fits anything.
  uint32_t lane_size = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, type, offset, size, number, lane_size);
  }
};

struct StructLayout {
  static constexpr size_t kMostMembers = 256;

  std::string name;
  uint64_t size = 0;
  std::vector<Member> members;  // by ascending offset
  bool is_open = false;         // It ends in an array of one element or none, which stands for any number.
  bool is_number = false;       // It is no struct, but a number or a vector, which is its only member.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, size, members, is_open, is_number);
  }
};

/// Says whether the names show that the two are meant to be one type. Other pairs may be a cast on purpose.
bool are_meant_alike(const StructLayout& kernel, const StructLayout& host);

/// Both members are null when only the sizes differ. The host's alone is null when it has nothing at that offset.
struct LayoutDifference {
  const Member* kernel = nullptr;
  const Member* host = nullptr;
};

std::optional<LayoutDifference> first_difference(const StructLayout& kernel, const StructLayout& host,
                                                 bool size_matters);

/// Returns a table with a row for each offset, which marks the row of one member. `host` may be null.
std::string side_by_side(const StructLayout& kernel, const StructLayout* host, const Member* marked);

}  // namespace clvet
