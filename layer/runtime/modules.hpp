// A module is the program or one of its libraries, as the dynamic linker has loaded it.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "common/base/byte_range.hpp"

namespace clvet::host {

struct Module {
  std::string path() const;
  bool contains(uintptr_t address) const;

  uintptr_t bias = 0;
  const char* name = "";  // It is empty for the program.
  std::span<const ElfW(Phdr)> segments;
};

std::optional<Module> find_module(uintptr_t address);

/// Finds the variable at this address. A module's symbol table is read when an address first falls into it.
std::optional<ByteRange> find_global(uintptr_t address);
std::string name_of_global(uintptr_t address);

}  // namespace clvet::host
