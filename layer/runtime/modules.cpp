#include "layer/runtime/modules.hpp"

#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "common/base/files.hpp"
#include "common/base/forever.hpp"
#include "common/base/uncancellable.hpp"
#include "layer/runtime/fork_safe_mutex.hpp"

namespace clvet::host {
namespace {

constexpr const char* kOwnProgram = "/proc/self/exe";
constexpr size_t kSymbolsPerRead = 4096;
constexpr size_t kLongestSymbolName = 256;

struct Variable {
  ByteRange bytes;  // These are offsets from the module's bias.
  uint64_t name;    // This is an offset in the file.
};

struct Variables {
  std::string segments;          // These tell the module from another that was loaded in its place.
  std::vector<Variable> sorted;  // No two of them overlap.
};

struct VariableCache {
  ForkSafeMutex mutex{LockRank::inner};
  std::map<uintptr_t, Variables> by_bias;
};

Descriptor open_module(const Module& module) {
  return Descriptor(open(*module.name != '\0' ? module.name : kOwnProgram, O_RDONLY | O_CLOEXEC));
}

/// Returns fewer than `count` when the file ends early.
template <class T>
std::vector<T> read_entries(int file, uint64_t offset, size_t count) {
  std::vector<T> entries(count);
  const ssize_t size = pread(file, entries.data(), count * sizeof(T), static_cast<off_t>(offset));
  entries.resize(std::max<ssize_t>(size, 0) / sizeof(T));
  return entries;
}

std::string_view segment_bytes(const Module& module) {
  return {reinterpret_cast<const char*>(module.segments.data()), module.segments.size_bytes()};
}

/// A file that was rebuilt since it was loaded has other segments or another build id.
bool is_loaded_from(const Module& module, int file, const ElfW(Ehdr) & header) {
  const auto holds = [&](uint64_t offset, std::string_view bytes) {
    return std::ranges::equal(read_entries<char>(file, offset, bytes.size()), bytes);
  };
  const auto has_same_note = [&](const ElfW(Phdr) & segment) {
    return segment.p_type != PT_NOTE ||
           holds(segment.p_offset, {reinterpret_cast<const char*>(module.bias + segment.p_vaddr), segment.p_filesz});
  };
  return holds(header.e_phoff, segment_bytes(module)) && std::ranges::all_of(module.segments, has_same_note);
}

/// Aliases may overlap, and then any of their bytes may be reached through one pointer.
std::vector<Variable> merged(std::vector<Variable> variables) {
  std::ranges::sort(variables, {}, [](const Variable& variable) { return variable.bytes.begin; });
  std::vector<Variable> disjoint;
  for (const Variable& variable : variables) {
    if (!disjoint.empty() && disjoint.back().bytes.overlaps(variable.bytes)) {
      disjoint.back().bytes = disjoint.back().bytes.hull(variable.bytes);
    } else {
      disjoint.push_back(variable);
    }
  }
  return disjoint;
}

std::vector<Variable> read_variables(const Module& module) {
  const Uncancellable uncancellable;
  const Descriptor file = open_module(module);
  const auto header = read_entries<ElfW(Ehdr)>(*file, 0, 1);
  if (header.empty() || !is_loaded_from(module, *file, header[0])) return {};
  const auto sections = read_entries<ElfW(Shdr)>(*file, header[0].e_shoff, header[0].e_shnum);
  auto table = std::ranges::find(sections, ElfW(Word){SHT_SYMTAB}, &ElfW(Shdr)::sh_type);
  if (table == sections.end()) table = std::ranges::find(sections, ElfW(Word){SHT_DYNSYM}, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};

  std::vector<Variable> variables;
  const size_t count = table->sh_size / sizeof(ElfW(Sym));
  for (size_t done = 0; done < count; done += kSymbolsPerRead) {
    const auto symbols = read_entries<ElfW(Sym)>(*file, table->sh_offset + done * sizeof(ElfW(Sym)),
                                                 std::min(kSymbolsPerRead, count - done));
    if (symbols.empty()) break;
    for (const auto& symbol : symbols) {
      const bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || !is_defined) continue;
      variables.push_back(
          {ByteRange::sized(symbol.st_value, symbol.st_size), sections[table->sh_link].sh_offset + symbol.st_name});
    }
  }
  return merged(std::move(variables));
}

std::optional<Variable> find_variable(const Module& module, uintptr_t address) {
  static Forever<VariableCache> cache;
  const std::lock_guard lock(cache->mutex);
  Variables& variables = cache->by_bias[module.bias];
  if (variables.segments != segment_bytes(module)) {
    variables = {std::string(segment_bytes(module)), read_variables(module)};
  }
  const auto found = std::ranges::upper_bound(variables.sorted, address - module.bias, {},
                                              [](const Variable& variable) { return variable.bytes.end; });
  if (found == variables.sorted.end() || !found->bytes.contains(address - module.bias)) return std::nullopt;
  return *found;
}

}  // namespace

std::string Module::path() const {
  if (*name != '\0') return name;
  char target[PATH_MAX];
  const ssize_t length = readlink(kOwnProgram, target, sizeof target);
  return length > 0 ? std::string(target, length) : std::string();
}

bool Module::contains(uintptr_t address) const {
  return std::ranges::any_of(segments, [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && address - bias - segment.p_vaddr < segment.p_memsz;
  });
}

std::optional<Module> find_module(uintptr_t address) {
  struct Search {
    uintptr_t address;
    std::optional<Module> found;
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        Search& wanted = *static_cast<Search*>(data);
        const Module module{info->dlpi_addr, info->dlpi_name, {info->dlpi_phdr, info->dlpi_phnum}};
        if (module.contains(wanted.address)) wanted.found = module;
        return wanted.found ? 1 : 0;
      },
      &search);
  return search.found;
}

std::optional<ByteRange> find_global(uintptr_t address) {
  const auto module = find_module(address);
  const auto variable = module ? find_variable(*module, address) : std::nullopt;
  if (!variable) return std::nullopt;
  return variable->bytes.shifted(module->bias);
}

std::string name_of_global(uintptr_t address) {
  const auto module = find_module(address);
  const auto variable = module ? find_variable(*module, address) : std::nullopt;
  if (!variable) return {};
  const auto bytes = read_entries<char>(*open_module(*module), variable->name, kLongestSymbolName);
  // GCC numbers the statics of a function, as in "table.0", and a version may follow an '@'.
  std::string name(bytes.begin(), std::ranges::find_first_of(bytes, std::string_view(".@\0", 3)));
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? demangled.get() : name;
}

}  // namespace clvet::host
