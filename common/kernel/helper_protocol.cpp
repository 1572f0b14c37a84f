#include "common/kernel/helper_protocol.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <cstring>
#include <sstream>

#include "common/base/hash.hpp"

namespace clvet {
namespace {

// A message starts with a checksum, so that cereal never trusts a length that was damaged.
uint64_t message_checksum(std::string_view payload) { return content_hash(payload, content_hash(CLVET_VERSION)); }

template <class Message>
std::string encode_message(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(message);
  const std::string payload = std::move(stream).str();
  const uint64_t checksum = message_checksum(payload);
  return std::string(reinterpret_cast<const char*>(&checksum), sizeof checksum) + payload;
}

template <class Message>
std::optional<Message> decode_message(std::string_view bytes) {
  uint64_t checksum = 0;
  if (bytes.size() < sizeof checksum) return std::nullopt;
  std::memcpy(&checksum, bytes.data(), sizeof checksum);
  bytes.remove_prefix(sizeof checksum);
  if (checksum != message_checksum(bytes)) return std::nullopt;
  try {
    std::istringstream stream{std::string(bytes)};
    cereal::BinaryInputArchive archive(stream);
    Message message;
    archive(message);
    return message;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const HelperRequest& request) { return encode_message(request); }
std::string encode(const HelperResponse& response) { return encode_message(response); }
std::string encode(const Answers& answers) { return encode_message(answers); }

std::optional<HelperRequest> decode_request(std::string_view bytes) { return decode_message<HelperRequest>(bytes); }
std::optional<HelperResponse> decode_response(std::string_view bytes) { return decode_message<HelperResponse>(bytes); }
std::string encode(const DebugRequest& request) { return encode_message(request); }
std::string encode(const DebugResponse& response) { return encode_message(response); }
std::optional<DebugRequest> decode_debug_request(std::string_view bytes) { return decode_message<DebugRequest>(bytes); }
std::optional<DebugResponse> decode_debug_response(std::string_view bytes) {
  return decode_message<DebugResponse>(bytes);
}
std::optional<Answers> decode_answers(std::string_view bytes) { return decode_message<Answers>(bytes); }

}  // namespace clvet
