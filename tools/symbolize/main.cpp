// clvet-symbolize finds functions, files and lines. A process of its own keeps debug information out of the
// application's memory, and works when that memory is damaged.
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/formats/symbol_protocol.hpp"

namespace {

using clvet::Frame;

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

  std::vector<Frame> frames_at(uint64_t offset) const {
    Frame frame;
    frame.module = path_;
    frame.offset = offset;
    if (module_ == nullptr) return {frame};

    std::vector<Frame> frames;
    Dwarf_Addr bias = 0;
    if (Dwarf_Die* unit = unit_at(offset, bias)) frames = inlined_frames(unit, offset - bias, frame);
    GElf_Off distance = 0;
    GElf_Sym symbol;
    const char* name = dwfl_module_addrinfo(module_, offset, &distance, &symbol, nullptr, nullptr, nullptr);
    if (name != nullptr && distance < symbol.st_size) frame.function = readable(name);
    frames.push_back(frame);
    return frames;
  }

 private:
  static int find_nothing(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
    return -1;
  }

  Dwarf_Die* unit_at(uint64_t offset, Dwarf_Addr& bias) const {
    Dwarf_Die* unit = dwfl_module_addrdie(module_, offset, &bias);
    if (unit != nullptr && dwarf_haspc(unit, offset - bias) == 1) return unit;
    // Clang writes no .debug_aranges, which the look-up above needs.
    unit = nullptr;
    while ((unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr) {
      if (dwarf_haspc(unit, offset - bias) == 1) return unit;
    }
    return nullptr;
  }

  /// Leaves in `outermost` the line within the function that was not inlined.
  static std::vector<Frame> inlined_frames(Dwarf_Die* unit, Dwarf_Addr address, Frame& outermost) {
    if (Dwarf_Line* line = dwarf_getsrc_die(unit, address)) {
      int number = 0;
      dwarf_lineno(line, &number);
      outermost.line = number;
      outermost.file = source_path(unit, dwarf_linesrc(line, nullptr, nullptr));
    }
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};

    std::vector<Dwarf_Die> calls;
    find_inlined_calls(unit, address, calls);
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
};

}  // namespace

int main() {
  std::map<std::string, Module> modules;
  uint64_t offset = 0;
  std::string path;
  while (std::cin >> std::hex >> offset >> std::ws && std::getline(std::cin, path)) {
    const Module& module = modules.try_emplace(path, path).first->second;
    std::cout << clvet::symbol_answer(module.frames_at(offset)) << std::flush;
  }
  return 0;
}
