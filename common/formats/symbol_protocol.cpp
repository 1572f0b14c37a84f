#include "common/formats/symbol_protocol.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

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

std::string_view module_name(std::string_view module) { return module.substr(module.rfind('/') + 1); }

bool is_start_up(const Frame& frame) {
  return frame.function == "_start" || module_name(frame.module).starts_with("libc.so");
}

}  // namespace

std::string symbol_request_line(std::string_view module, uint64_t offset) {
  return fmt::format("{:x} {}\n", offset, without_separators(std::string(module)));
}

std::string symbol_answer(const std::vector<Frame>& frames) {
  std::string text;
  for (const Frame& frame : frames) {
    text += fmt::format("{}\t{}\t{}\t{:x}\t{}\n", without_separators(frame.function), without_separators(frame.file),
                        frame.line, frame.offset, frame.module);
  }
  return text + "\n";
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

bool is_opencl_plumbing(std::string_view module) {
  const std::string_view name = module_name(module);
  return name.starts_with("libclvet") || name.starts_with("libOpenCL") || name.starts_with("libunwind");
}

void trim_to_application(std::vector<Frame>& stack) {
  std::erase_if(stack, [](const Frame& frame) { return is_opencl_plumbing(frame.module); });
  const auto main = std::ranges::find(stack, "main", &Frame::function);
  if (main != stack.end()) stack.erase(main + 1, stack.end());
  while (stack.size() > 1 && is_start_up(stack.back())) stack.pop_back();
}

}  // namespace clvet
