#include "layer/model/debug_information.hpp"

#include "common/kernel/helper_protocol.hpp"
#include "layer/runtime/subprocess.hpp"

namespace clvet {

std::optional<DebugResponse> ask_debug_information(const DebugRequest& request) {
  // A correct program may have to wait for this, so the limit is short.
  constexpr ProcessLimits kLimits{.seconds = 5, .memory = uint64_t{16} << 30};
  std::optional<DebugResponse> response =
      decode_debug_response(run_private_program(kDebugInfoProgram, encode(request), kLimits).output);
  return response && response->size() == request.addresses.size() ? response : std::nullopt;
}

}  // namespace clvet
