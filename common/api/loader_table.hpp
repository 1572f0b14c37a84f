#pragma once

#include <dlfcn.h>

#include <type_traits>

#include "generated/dispatch.hpp"

namespace clvet {

/// Stands in for a function that an old loader lacks.
template <class Result, class... Arguments>
Result missing_function(Arguments... arguments) {
  [[maybe_unused]] const auto set_status = [](auto argument) {
    if constexpr (std::is_same_v<decltype(argument), cl_int*>) {
      if (argument != nullptr) *argument = CL_INVALID_OPERATION;
    }
  };
  (set_status(arguments), ...);
  if constexpr (std::is_same_v<Result, cl_int>) return CL_INVALID_OPERATION;
  return Result();
}

/// Returns a table of the functions that dlsym finds in `library`. The library may be null.
inline Dispatch read_loader_table(void* library) {
  Dispatch table{};
#define CLVET_CALL(name, result, parameters, arguments)                                                        \
  if (library != nullptr) table.cl##name = reinterpret_cast<result(*) parameters>(dlsym(library, "cl" #name)); \
  if (table.cl##name == nullptr) table.cl##name = missing_function;
#include "generated/call_list.inc"
#undef CLVET_CALL
  dlerror();  // the application may ask for its own error next
  return table;
}

}  // namespace clvet
