#include <algorithm>

#include "common/base/text.hpp"
#include "common/formats/symbol_protocol.hpp"

namespace clvet {
namespace {

bool is_interpreter(const Frame& frame) {
  return base_name(frame.module).starts_with("python") || base_name(frame.module).starts_with("libpython");
}

/// To a Python program, these are what the C library's start-up is to `main`.
bool is_python_start_up(const Frame& frame) {
  const std::string_view file = frame.file;
  return file.find("/_pytest/") != std::string_view::npos || file.ends_with("/unittest/case.py") ||
         file == "<frozen runpy>";
}

/// The Python package wraps the pools of pyopencl, which must not change the stacks that users have stored.
bool is_clvets_python(const Frame& frame) {
  return frame.file.ends_with("/clvet/pools.py") || frame.file.ends_with("/clvet/limits.py");
}

bool is_start_up(const Frame& frame) {
  return frame.function == "_start" || base_name(frame.module).starts_with("libc.so");
}

void trim_to_application(std::vector<Frame>& stack) {
  std::erase_if(stack, [](const Frame& frame) { return is_opencl_plumbing(frame.module); });
  const auto main = std::ranges::find(stack, "main", &Frame::function);
  if (main != stack.end()) stack.erase(main + 1, stack.end());
  while (stack.size() > 1 && is_start_up(stack.back())) stack.pop_back();
}

}  // namespace

std::vector<Frame> application_stack(std::vector<Frame> native, const std::vector<Frame>& interpreted) {
  trim_to_application(native);
  if (interpreted.empty()) return native;
  native.erase(std::ranges::find_if(native, is_interpreter), native.end());
  native.insert(native.end(), interpreted.begin(),
                std::find_if(interpreted.begin() + 1, interpreted.end(), is_python_start_up));
  std::erase_if(native, is_clvets_python);
  return native;
}

}  // namespace clvet
