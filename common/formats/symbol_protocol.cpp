#include "common/formats/symbol_protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/base/text.hpp"

namespace clvet {
namespace {

std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

std::string without_separators(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace(text, '\n', ' ');
  return text;
}

Frame parse_frame_line(std::string_view line) {
  Frame frame;
  frame.function = take_field(line, '\t');
  frame.file = take_field(line, '\t');
  const std::string_view number = take_field(line, '\t');
  std::from_chars(number.data(), number.data() + number.size(), frame.line);
  const std::string_view offset = take_field(line, '\t');
  std::from_chars(offset.data(), offset.data() + offset.size(), frame.offset, 16);
  frame.module = line;
  return frame;
}

std::string symbol_request_line(std::string_view module, uint64_t offset) {
  return fmt::format("{:x} {}\n", offset, without_separators(std::string(module)));
}

std::vector<std::vector<Frame>> parse_symbol_answers(std::string_view text) {
  std::vector<std::vector<Frame>> answers;
  std::vector<Frame> frames;
  while (!text.empty()) {
    const std::string_view line = take_field(text, '\n');
    if (line.empty()) {
      answers.push_back(std::move(frames));
      frames.clear();
    } else {
      frames.push_back(parse_frame_line(line));
    }
  }
  return answers;
}

}  // namespace

std::string symbol_answer(const std::vector<Frame>& frames) {
  std::string text;
  for (const Frame& frame : frames) {
    text += fmt::format("{}\t{}\t{}\t{:x}\t{}\n", without_separators(frame.function), without_separators(frame.file),
                        frame.line, frame.offset, frame.module);
  }
  return text + "\n";
}

std::vector<std::vector<Frame>> resolve_addresses(std::span<const Frame> addresses, RunSymbolizer run) {
  std::vector<std::vector<Frame>> resolved;
  std::vector<size_t> asked;
  std::string request;
  for (const Frame& address : addresses) {
    if (!address.module.empty() && !is_opencl_plumbing(address.module)) {
      asked.push_back(resolved.size());
      request += symbol_request_line(address.module, address.offset);
    }
    resolved.push_back({address});
  }
  if (asked.empty()) return resolved;

  std::vector<std::vector<Frame>> answers = parse_symbol_answers(run(request));
  for (size_t index = 0; index < std::min(asked.size(), answers.size()); ++index) {
    if (!answers[index].empty()) resolved[asked[index]] = std::move(answers[index]);
  }
  return resolved;
}

bool is_opencl_plumbing(std::string_view module) {
  const std::string_view name = base_name(module);
  return name.starts_with("libclvet") || name.starts_with("libOpenCL") || name.starts_with("libunwind");
}

}  // namespace clvet
