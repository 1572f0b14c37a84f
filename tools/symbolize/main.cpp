// clvet-symbolize finds functions, files and lines. A process of its own keeps debug information out of the
// application's memory, and works when that memory is damaged.
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/formats/symbol_protocol.hpp"
#include "tools/symbolize/range_index.hpp"

namespace {

using clvet::Frame;
using DieIndex = clvet::RangeIndex<Dwarf_Die>;
using SymbolIndex = clvet::RangeIndex<const char*>;

/// Returns the name demangled and without the parameter list.
std::string readable(const char* symbol) {
  if (symbol == nullptr) return {};
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                              std::free);
  std::string name = demangled ? demangled.get() : symbol;
  int depth = 0;
  for (size_t at = name.rfind(')'); at < name.size(); --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string function_name(Dwarf_Die* function) {
  Dwarf_Attribute attribute;
  const char* mangled = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
  return readable(mangled != nullptr ? mangled : dwarf_diename(function));
}

Dwarf_Word number_of(Dwarf_Die* entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
  return value;
}

std::string source_path(Dwarf_Die* unit, const char* file) {
  if (file == nullptr) return {};
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  return *file == '/' || folder == nullptr || *folder != '/' ? file : std::string(folder) + "/" + file;
}

/// Returns the inlined calls around an address, outermost first.
void find_inlined_calls(Dwarf_Die* parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die child;
  if (dwarf_child(parent, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    const bool encloses = dwarf_haspc(&child, address) == 1;
    if (encloses && tag == DW_TAG_inlined_subroutine) calls.push_back(child);
    if (encloses || tag == DW_TAG_namespace) find_inlined_calls(&child, address, calls);
    if (encloses) return;
  } while (dwarf_siblingof(&child, &child) == 0);
}

void add_ranges(Dwarf_Die* entry, std::vector<DieIndex::Entry>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &begin, &end)) > 0;) {
    // The linker leaves the code that it has discarded at address 0.
    if (begin != 0) ranges.push_back({begin, end, *entry});
  }
}

void add_functions(Dwarf_Die* parent, std::vector<DieIndex::Entry>& ranges) {
  Dwarf_Die child;
  if (dwarf_child(parent, &child) != 0) return;
  do {
    if (dwarf_tag(&child) == DW_TAG_namespace) add_functions(&child, ranges);
    if (dwarf_tag(&child) == DW_TAG_subprogram) add_ranges(&child, ranges);
  } while (dwarf_siblingof(&child, &child) == 0);
}

std::vector<SymbolIndex::Entry> symbols_of(Dwfl_Module* module) {
  std::vector<SymbolIndex::Entry> symbols;
  const int count = dwfl_module_getsymtab(module);
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name = dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || GELF_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    if (symbol.st_shndx != SHN_UNDEF) symbols.push_back({address, address + symbol.st_size, name});
  }
  return symbols;
}

class Module {
 public:
  explicit Module(const std::string& path) : path_(path) {
    // libc's separate debug file is slow to unpack, and its lines explain nothing.
    const bool is_libc = path.find("/libc.so") != std::string::npos;
    static const Dwfl_Callbacks kThorough{nullptr, dwfl_standard_find_debuginfo, dwfl_offline_section_address};
    static const Dwfl_Callbacks kQuick{nullptr, find_nothing, dwfl_offline_section_address};
    Dwfl* session = dwfl_begin(is_libc ? &kQuick : &kThorough);
    module_ = dwfl_report_elf(session, path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session, nullptr, nullptr);
  }

  std::vector<Frame> frames_at(uint64_t offset) {
    Frame frame;
    frame.module = path_;
    frame.offset = offset;
    if (module_ == nullptr) return {frame};

    std::vector<Frame> frames;
    Dwarf_Addr bias = 0;
    if (std::optional<Dwarf_Die> unit = unit_at(offset, bias)) frames = inlined_frames(&*unit, offset - bias, frame);
    frame.function = readable(symbol_at(offset));
    frames.push_back(frame);
    return frames;
  }

 private:
  static int find_nothing(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
    return -1;
  }

  const char* symbol_at(uint64_t offset) {
    // An index pays for its sorting after about this many searches.
    constexpr unsigned kSearchesBeforeIndex = 16;
    if (++symbol_searches_ == kSearchesBeforeIndex) symbols_.emplace(symbols_of(module_));
    if (symbols_) {
      // Among aliases libdw chooses, so that a name, and with it a finding's key, does not depend on the index.
      const std::vector<const char*> names = symbols_->items_at(offset);
      if (names.size() <= 1) return names.empty() ? nullptr : names.front();
    }
    GElf_Off distance = 0;
    GElf_Sym symbol;
    const char* name = dwfl_module_addrinfo(module_, offset, &distance, &symbol, nullptr, nullptr, nullptr);
    return name != nullptr && distance < symbol.st_size ? name : nullptr;
  }

  std::vector<Dwarf_Die> functions_at(Dwarf_Die* unit, Dwarf_Addr address) {
    auto known = functions_.find(dwarf_dieoffset(unit));
    if (known == functions_.end()) {
      std::vector<DieIndex::Entry> ranges;
      add_functions(unit, ranges);
      known = functions_.emplace(dwarf_dieoffset(unit), std::move(ranges)).first;
    }
    return known->second.items_at(address);
  }

  std::optional<Dwarf_Die> unit_at(uint64_t offset, Dwarf_Addr& bias) {
    Dwarf_Die* unit = dwfl_module_addrdie(module_, offset, &bias);
    if (unit != nullptr && dwarf_haspc(unit, offset - bias) == 1) return *unit;
    // Clang writes no .debug_aranges, which the look-up above needs.
    if (dwfl_module_getdwarf(module_, &bias) == nullptr) return std::nullopt;
    if (!units_) {
      std::vector<DieIndex::Entry> ranges;
      for (unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) add_ranges(unit, ranges);
      units_.emplace(std::move(ranges));
    }
    const std::vector<Dwarf_Die> units = units_->items_at(offset - bias);
    return units.empty() ? std::nullopt : std::optional(units.front());
  }

  /// Leaves in `outermost` the line within the function that was not inlined.
  std::vector<Frame> inlined_frames(Dwarf_Die* unit, Dwarf_Addr address, Frame& outermost) {
    if (Dwarf_Line* line = dwarf_getsrc_die(unit, address)) {
      int number = 0;
      dwarf_lineno(line, &number);
      outermost.line = number;
      outermost.file = source_path(unit, dwarf_linesrc(line, nullptr, nullptr));
    }
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};

    std::vector<Dwarf_Die> calls;
    std::vector<Dwarf_Die> functions = functions_at(unit, address);
    if (!functions.empty()) find_inlined_calls(&functions.front(), address, calls);
    std::vector<Frame> frames;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      frames.push_back(outermost);
      frames.back().function = function_name(&*call);
      outermost.line = number_of(&*call, DW_AT_call_line);
      outermost.file = source_path(unit, dwarf_filesrc(files, number_of(&*call, DW_AT_call_file), nullptr, nullptr));
    }
    return frames;
  }

  std::string path_;
  Dwfl_Module* module_;
  unsigned symbol_searches_ = 0;
  std::optional<SymbolIndex> symbols_;
  std::optional<DieIndex> units_;
  std::map<Dwarf_Off, DieIndex> functions_;  // by unit
};

}  // namespace

int main() {
  if (std::getenv(clvet::kSymbolizerDetaches) != nullptr) {
    const pid_t server = fork();
    if (server != 0) return server > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    // The layer starts its programs with every signal blocked, and nothing else will end this one if it hangs.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGALRM, SIG_DFL);
  }
  std::map<std::string, Module> modules;
  uint64_t offset = 0;
  std::string path;
  while (std::cin >> std::hex >> offset >> std::ws && std::getline(std::cin, path)) {
    alarm(clvet::kSymbolizerSeconds);
    Module& module = modules.try_emplace(path, path).first->second;
    std::cout << clvet::symbol_answer(module.frames_at(offset)) << std::flush;
    alarm(0);
  }
  return 0;
}
