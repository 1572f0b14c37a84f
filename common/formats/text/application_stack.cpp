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

}  // namespace

std::vector<Frame> application_stack(std::vector<Frame> native, const std::vector<Frame>& interpreted) {
  trim_to_application(native);
  if (interpreted.empty()) return native;
  native.erase(std::ranges::find_if(native, is_interpreter), native.end());
  native.insert(native.end(), interpreted.begin(),
                std::find_if(interpreted.begin() + 1, interpreted.end(), is_python_start_up));
  return native;
}

}  // namespace clvet
