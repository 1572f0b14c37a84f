// Many calls share these rules.
#pragma once

#include <initializer_list>

#include "checks/calls/common/arguments.hpp"
#include "checks/calls/common/rule.hpp"
#include "layer/model/memory_flags.hpp"

namespace clvet::checks {

/// Reports a NULL pointer. Returns true when the pointer is not NULL.
template <class Pointer>
bool require_pointer(Findings& out, const Rule& rule, std::string_view name, Pointer pointer) {
  if (pointer == nullptr) report(out, rule, "{} is NULL", name).distinguish(name);
  return pointer != nullptr;
}

/// Checks a list that may be left out by passing NULL with a count of 0.
void check_optional_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count);

/// Checks a list that needs an entry, and returns true when it has one.
bool check_required_list(Findings& out, const Rule& rule, std::string_view list_name, const void* list,
                         std::string_view count_name, uint64_t count);

/// Reports a list that cannot be read, a name given twice, and a name that no extension could define. Returns true when
/// it reports nothing.
bool check_property_names(Findings& out, const Rule& rule, const PropertyList& list,
                          std::initializer_list<uint64_t> core_names);

/// Checks a list that only extensions fill. Some of their values are lists too, so only its start can be judged.
void check_first_property(Findings& out, const Rule& rule, const void* list);

/// Reports flags that exclude each other.
void check_memory_flags(Findings& out, cl_mem_flags flags);

/// Checks the flags and host pointer of a new memory object with storage of its own.
void check_host_pointer(Findings& out, cl_mem_flags flags, const void* host_pointer);

/// Checks the flags of a sub-buffer or an image that is made from `source`.
void check_inherited_flags(Findings& out, cl_mem_flags flags, const Memory& source);

/// Returns the handle's record if it is of this kind, and otherwise reports it. A sub-buffer counts as a buffer.
const Memory* require_kind(Findings& out, const State& state, std::string_view name, cl_mem handle, MemoryKind kind);

}  // namespace clvet::checks
