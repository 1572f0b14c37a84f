// Rules that many calls share.
#pragma once

#include <initializer_list>

#include "checks/calls/common/arguments.hpp"
#include "checks/calls/common/rule.hpp"
#include "layer/model/memory_flags.hpp"

namespace clvet::checks {

/// Reports a NULL pointer. True when there is none.
template <class Pointer>
bool require_pointer(Findings& out, const Rule& rule, std::string_view name, Pointer pointer) {
  if (pointer == nullptr) report(out, rule, "{} is NULL", name).distinguish(name);
  return pointer != nullptr;
}

/// A list that may be left out: NULL with a count of 0.
void check_optional_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count);

/// A list that needs an entry. True when it has one.
bool check_required_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count);

/// Reports a list that cannot be read, a name given twice, and one that no extension could define. True for none.
bool check_property_names(Findings& out, const Rule& rule, const PropertyList& list,
                          std::initializer_list<uint64_t> core_names);

/// For a list that only extensions fill. Some of their values are lists too, so no more than its start can be judged.
void check_first_property(Findings& out, const Rule& rule, const void* list);

/// Flags that exclude each other.
void check_memory_flags(Findings& out, cl_mem_flags flags);

/// The flags and host pointer of a new memory object with storage of its own.
void check_host_pointer(Findings& out, cl_mem_flags flags, const void* host_pointer);

/// The flags of a sub-buffer or an image that is made from `source`.
void check_inherited_flags(Findings& out, cl_mem_flags flags, const Memory& source);

/// The handle's record if it is of this kind, where a sub-buffer counts as a buffer. Otherwise reports it.
const Memory* require_kind(Findings& out, const State& state, std::string_view name, cl_mem handle, MemoryKind kind);

}  // namespace clvet::checks
