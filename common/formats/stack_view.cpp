#include "common/formats/stack_view.hpp"

#include <algorithm>
#include <array>

#include "common/base/text.hpp"

namespace clvet {
namespace {

constexpr auto kWrapperHeaders = std::to_array<std::string_view>({"opencl.hpp", "cl.hpp", "cl2.hpp"});
constexpr auto kWrapperFolders = std::to_array<std::string_view>(
    {"/include/c++/", "/boost/compute/", "/include/sycl/", "/hipSYCL/", "/viennacl/", "/vexcl/", "/.cargo/registry/"});
constexpr auto kWrapperModules =
    std::to_array<std::string_view>({"libsycl", "libur_", "libpi_", "libacpp", "librt-backend", "_cl.", "libstdc++"});
constexpr auto kWrapperNamespaces =
    std::to_array<std::string_view>({"cl::", "sycl::", "boost::compute::", "pyopencl::", "std::"});

bool is_python(const Frame& frame) { return frame.module.empty() && !frame.file.empty(); }

/// Python gives names such as "<frozen runpy>" to code that has no file.
bool is_users_python(const Frame& frame) {
  return is_python(frame) && !frame.file.starts_with('<') && frame.file.find("-packages/") == std::string::npos;
}

std::vector<Frame> native_frames_to_show(std::span<const Frame> stack) {
  const bool has_source = std::ranges::any_of(stack, [](const Frame& frame) { return !frame.file.empty(); });
  const bool has_own = !std::ranges::all_of(stack, is_wrapper);
  std::vector<Frame> frames;
  for (const Frame& frame : stack) {
    const bool says_nothing_new = has_source && frame.file.empty() && frame.function.empty() && !frames.empty() &&
                                  frames.back().module == frame.module;
    if (!says_nothing_new && !(has_own && is_wrapper(frame))) frames.push_back(frame);
    if (frame.function == "main" && !frame.module.empty()) break;
  }
  return frames;
}

/// Returns the name without what stands between brackets of these kinds: <>, [] and ().
std::string without_brackets(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char letter : name) {
    const bool opens = letter == '<' || letter == '[' || letter == '(';
    const bool closes = depth > 0 && (letter == '>' || letter == ']' || letter == ')');
    if (depth == 0 && !opens) plain += letter;
    depth += static_cast<int>(opens) - static_cast<int>(closes);
  }
  return plain;
}

}  // namespace

bool is_wrapper(const Frame& frame) {
  const std::string_view file = frame.file;
  if (is_python(frame)) return file.find("/pyopencl/") != std::string_view::npos || file.starts_with('<');
  const auto starts = [](std::string_view text, const auto& prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
  };
  const auto holds_file = [&](std::string_view folder) { return file.find(folder) != std::string_view::npos; };
  return std::ranges::count(kWrapperHeaders, base_name(file)) > 0 || std::ranges::any_of(kWrapperFolders, holds_file) ||
         starts(base_name(frame.module), kWrapperModules) ||
         (file.empty() && starts(short_name(frame.function), kWrapperNamespaces));
}

std::vector<Frame> frames_to_show(std::span<const Frame> stack) {
  // In a replay the command itself makes the calls, and its own callers say nothing.
  if (!stack.empty() && base_name(stack.front().module) == "clvet") return {stack.front()};
  std::vector<Frame> frames;
  std::ranges::copy_if(stack, std::back_inserter(frames), is_users_python);
  return frames.empty() ? native_frames_to_show(stack) : frames;
}

std::string short_name(std::string_view function) {
  // Python has names such as "<module>".
  if (function.starts_with('<')) return std::string(function);
  // The signs in the name of an operator are no brackets.
  std::string_view sign;
  if (const size_t word = function.rfind("::operator"); word != std::string_view::npos && !function.ends_with('>')) {
    sign = function.substr(word);
    function = function.substr(0, word);
  }
  std::string name = without_brackets(function);
  for (size_t at = name.find(" const::"); at != std::string::npos; at = name.find(" const::")) name.erase(at, 6);
  name.erase(0, name.rfind(' ') + 1);
  // An anonymous namespace leaves its two colons behind.
  for (size_t at = name.find("::::"); at != std::string::npos; at = name.find("::::")) name.erase(at, 2);
  if (name.starts_with("::")) name.erase(0, 2);
  if (name.ends_with("::operator")) sign = "()";
  return name.empty() ? std::string(function) : name + std::string(sign);
}

}  // namespace clvet
