// Describes the OpenCL entry points and their arguments as data.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace clvet {

/// Recorder files store these numbers. Core calls are numbered in the order of the loader's dispatch table, which never
/// changes, and extension functions in that of extension_calls.txt.
enum class CallId : uint16_t {
#define CLVET_CALL(name, result, parameters, arguments) name,
#include "generated/call_list.inc"
  before_extensions = 0x0fff,
#include "generated/extension_call_list.inc"
#undef CLVET_CALL
  extension = 0xfffe,  // a function from the extension look-up whose signature clvet does not know
  none = 0xffff,
};

enum class ObjectType : uint8_t { platform, device, context, queue, memory, sampler, program, kernel, event };

enum class ArgumentRole : uint8_t {
  other,
  handle,
  handle_list,  // its length is the argument before it
};

struct ArgumentInfo {
  std::string_view name;
  std::string_view type;  // as in the header, such as "const size_t*"; "callback" for a function pointer
  ArgumentRole role;
  ObjectType object;  // for the two handle roles
};

/// Names the versions of an extension in which one of its functions has a given signature.
struct ExtensionInfo {
  bool covers(uint32_t version) const { return first_version <= version && version < version_limit; }

  std::string_view name;  // empty for a core call
  uint32_t first_version = 0;
  uint32_t version_limit = 0;
};

struct CallInfo {
  std::string_view name;
  std::string_view result_type;
  uint16_t since;  // 120 for OpenCL 1.2
  std::span<const ArgumentInfo> arguments;
  ExtensionInfo extension;
};

/// Returns the calls of the dispatch table, indexed by CallId.
std::span<const CallInfo> all_calls();

/// Ids outside the table get an entry with no arguments.
const CallInfo& info_of(CallId call);
std::optional<CallId> find_call(std::string_view name);

inline std::string_view name_of(CallId call) { return info_of(call).name; }
std::string_view name_of(ObjectType type);

}  // namespace clvet
