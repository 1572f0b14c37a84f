// clvet-debuginfo serves one request about the application's variables or source files, from stdin.
#include <iostream>
#include <iterator>

#include "common/kernel/helper_protocol.hpp"
#include "tools/debuginfo/routes.hpp"
#include "tools/dwarf/module.hpp"

namespace {

using namespace clvet;

constexpr size_t kMostFiles = 1000;

void add_files(DebugModule& module, Dwarf_Die unit, std::vector<std::string>& paths) {
  const auto add = [&](Dwarf_Die* owner, const char* name) {
    const std::string path = source_path(owner, name);
    if (!path.empty() && !path.starts_with("/usr/") && paths.size() < kMostFiles) paths.push_back(path);
  };
  Dwarf_Files* files = nullptr;
  size_t count = 0;
  if (dwarf_getsrcfiles(&unit, &files, &count) != 0) count = 0;
  for (size_t index = 0; index < count; ++index) add(&unit, dwarf_filesrc(files, index, nullptr, nullptr));
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* other = nullptr; (other = dwfl_module_nextcu(module.handle(), other, &bias)) != nullptr;) {
    add(other, dwarf_diename(other));
  }
}

DebugScope scope_at(DebugModule& module, uint64_t offset, bool wants_files) {
  Dwarf_Addr bias = 0;
  DebugScope scope{.has_debug_information =
                       module.handle() != nullptr && dwfl_module_getdwarf(module.handle(), &bias) != nullptr};
  std::optional<Dwarf_Die> unit = scope.has_debug_information ? module.unit_at(offset, bias) : std::nullopt;
  if (!unit) return scope;
  if (wants_files) {
    add_files(module, *unit, scope.files);
  } else if (const std::vector<Dwarf_Die> functions = module.functions_at(&*unit, offset - bias); !functions.empty()) {
    add_routes(*unit, functions.front(), offset - bias, bias, scope);
  }
  return scope;
}

}  // namespace

int main() {
  const std::string input(std::istreambuf_iterator<char>(std::cin), {});
  const std::optional<DebugRequest> request = decode_debug_request(input);
  if (!request) {
    std::cerr << "clvet-debuginfo: the request is damaged, or from another version of clvet\n";
    return 2;
  }
  std::map<std::string, DebugModule> modules;
  DebugResponse response;
  for (const CodeAddress& address : request->addresses) {
    DebugModule& module = modules.try_emplace(address.module, address.module).first->second;
    response.push_back(scope_at(module, address.offset, request->wants_files));
  }
  std::cout << encode(response) << std::flush;
  return std::cout ? 0 : 1;
}
