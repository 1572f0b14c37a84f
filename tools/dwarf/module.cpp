#include "tools/dwarf/module.hpp"

#include <dwarf.h>
#include <fmt/format.h>
#include <algorithm>
#include <filesystem>

namespace clvet {
namespace {

using DieIndex = RangeIndex<Dwarf_Die>;

int find_nothing(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word, char**) {
  return -1;
}

bool has_separate_file(Dwfl_Module* module, const std::filesystem::path& path, const char* link) {
  const std::filesystem::path global = "/usr/lib/debug";
  const std::filesystem::path folder = path.parent_path();
  std::vector<std::filesystem::path> candidates;
  const unsigned char* id = nullptr;
  GElf_Addr address = 0;
  if (const int size = dwfl_module_build_id(module, &id, &address); size > 0) {
    candidates.push_back(global /
                         fmt::format(".build-id/{:02x}/{:02x}.debug", id[0], fmt::join(id + 1, id + size, "")));
  }
  const std::filesystem::path name = link != nullptr ? link : path.filename().string() + ".debug";
  for (const auto& place : {folder, folder / ".debug", global / folder.relative_path(), global})
    candidates.push_back(place / name);
  std::error_code ignored;
  return std::ranges::any_of(candidates, [&](const auto& each) { return std::filesystem::exists(each, ignored); });
}

/// Where libdw finds no file it loads debuginfod's client, which takes five times as long as the rest of a run.
int find_on_disk(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* path,
                 const char* link, GElf_Word checksum, char** found) {
  // A link without a checksum is to the file that several debug files share.
  const bool is_shared_file = link != nullptr && checksum == 0;
  std::error_code ignored;
  if (!is_shared_file && !has_separate_file(module, std::filesystem::weakly_canonical(name, ignored), link)) return -1;
  return dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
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

}  // namespace

DebugModule::DebugModule(const std::string& path) {
  // libc's separate debug file is slow to unpack, and its lines explain nothing.
  const bool is_libc = path.find("/libc.so") != std::string::npos;
  static const Dwfl_Callbacks kThorough{nullptr, find_on_disk, dwfl_offline_section_address};
  static const Dwfl_Callbacks kQuick{nullptr, find_nothing, dwfl_offline_section_address};
  Dwfl* session = dwfl_begin(is_libc ? &kQuick : &kThorough);
  module_ = dwfl_report_elf(session, path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session, nullptr, nullptr);
}

std::vector<Dwarf_Die> DebugModule::functions_at(Dwarf_Die* unit, Dwarf_Addr address) {
  auto known = functions_.find(dwarf_dieoffset(unit));
  if (known == functions_.end()) {
    std::vector<DieIndex::Entry> ranges;
    add_functions(unit, ranges);
    known = functions_.emplace(dwarf_dieoffset(unit), std::move(ranges)).first;
  }
  return known->second.items_at(address);
}

std::optional<Dwarf_Die> DebugModule::unit_at(uint64_t offset, Dwarf_Addr& bias) {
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

}  // namespace clvet
