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
#include "tools/dwarf/module.hpp"

namespace {

using clvet::Frame;
using clvet::number_of;
using clvet::source_path;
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

class Module : clvet::DebugModule {
 public:
  explicit Module(const std::string& path) : DebugModule(path), path_(path) {}

  std::vector<Frame> frames_at(uint64_t offset) {
    Frame frame;
    frame.module = path_;
    frame.offset = offset;
    if (handle() == nullptr) return {frame};

    std::vector<Frame> frames;
    Dwarf_Addr bias = 0;
    if (std::optional<Dwarf_Die> unit = unit_at(offset, bias)) frames = inlined_frames(&*unit, offset - bias, frame);
    frame.function = readable(symbol_at(offset));
    frames.push_back(frame);
    return frames;
  }

 private:
  const char* symbol_at(uint64_t offset) {
    // An index pays for its sorting after about this many searches.
    constexpr unsigned kSearchesBeforeIndex = 16;
    if (++symbol_searches_ == kSearchesBeforeIndex) symbols_.emplace(symbols_of(handle()));
    if (symbols_) {
      // Among aliases libdw chooses, so that a name, and with it a finding's key, does not depend on the index.
      const std::vector<const char*> names = symbols_->items_at(offset);
      if (names.size() <= 1) return names.empty() ? nullptr : names.front();
    }
    GElf_Off distance = 0;
    GElf_Sym symbol;
    const char* name = dwfl_module_addrinfo(handle(), offset, &distance, &symbol, nullptr, nullptr, nullptr);
    return name != nullptr && distance < symbol.st_size ? name : nullptr;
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
  unsigned symbol_searches_ = 0;
  std::optional<SymbolIndex> symbols_;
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
