#include "layer/runtime/python/interpreter.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace clvet::python {

/// These offsets of fields on a 64-bit machine come from each version's own headers.
struct Layout {
  std::string_view version;
  int thread_frame;    // This is frame, cframe or current_frame of PyThreadState.
  int cframe_frame;    // This is current_frame of _PyCFrame.
  int frame_previous;  // These four lie in PyFrameObject or _PyInterpreterFrame.
  int frame_code;
  int frame_instruction;
  int frame_owner;
  int code_file;  // These three lie in PyCodeObject.
  int code_function;
  int code_instructions;
};

namespace {

constexpr int kAbsent = -1;
constexpr std::array<Layout, 5> kLayouts{{
    {"3.10.", 24, kAbsent, 24, 32, 96, kAbsent, 104, 112, kAbsent},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 120, 184},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 120, 192},
    {"3.13.", 72, kAbsent, 8, 0, 56, 70, 112, 120, 200},
    {"3.14.", 72, kAbsent, 8, 0, 56, 74, 112, 120, 208},
}};

constexpr int kObjectType = 8;
constexpr uintptr_t kReferenceTags = 3;
constexpr char kFirstInternalOwner = 3;  // Such frames only mark an entry from C.
constexpr int kInstructionBytes = 2;

template <class Field = const char*>
Field field_at(const char* object, int offset) {
  Field value;
  std::memcpy(&value, object + offset, sizeof value);
  return value;
}

template <class Pointer>
bool bind_symbol(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  if (pointer == nullptr) dlerror();  // The application may ask for its own error next.
  return pointer != nullptr;
}

const Layout* layout_of_this_python() {
  const char* (*get_version)() = nullptr;
  const void* only_when_tracing_references = nullptr;
  if (sizeof(void*) != 8 || !bind_symbol(get_version, "Py_GetVersion")) return nullptr;
  const std::string_view version = get_version();
  const bool has_larger_objects = version.find("free-threading") != std::string_view::npos ||
                                  bind_symbol(only_when_tracing_references, "_Py_ForgetReference");
  const auto* layout =
      std::ranges::find_if(kLayouts, [&](const Layout& each) { return version.starts_with(each.version); });
  return has_larger_objects || layout == kLayouts.end() ? nullptr : layout;
}

void append_utf8(std::string& text, uint32_t character) {
  // Python keeps the bytes of a file name that is not UTF-8 as these surrogates.
  if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
    text += static_cast<char>(character);
    return;
  }
  int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80 >> following | character >> 6 * following);
  while (following-- > 0) text += static_cast<char>(0x80 | (character >> 6 * following & 0x3f));
}

}  // namespace

std::optional<Interpreter> Interpreter::find() {
  Interpreter python{};
  python.layout_ = layout_of_this_python();
  // Each of these only reads, and so works without the GIL; faulthandler relies on the same.
  const bool found = python.layout_ != nullptr && bind_symbol(python.code_type_, "PyCode_Type") &&
                     bind_symbol(python.is_initialized_, "Py_IsInitialized") &&
                     bind_symbol(python.thread_state_, "PyGILState_GetThisThreadState") &&
                     bind_symbol(python.line_at_, "PyCode_Addr2Line") &&
                     bind_symbol(python.length_of_, "PyUnicode_GetLength") &&
                     bind_symbol(python.character_of_, "PyUnicode_ReadChar");
  return found ? std::optional(python) : std::nullopt;
}

size_t Interpreter::running_places(std::span<Place> places) const {
  // While the interpreter shuts down, it frees the frames of threads that are still running.
  const char* thread = is_initialized_() != 0 ? thread_state_() : nullptr;
  if (thread == nullptr) return 0;
  const Layout& layout = *layout_;
  const char* frame = field_at(thread, layout.thread_frame);
  if (frame != nullptr && layout.cframe_frame != kAbsent) frame = field_at(frame, layout.cframe_frame);

  size_t count = 0;
  for (; frame != nullptr && count < places.size(); frame = field_at(frame, layout.frame_previous)) {
    if (layout.frame_owner != kAbsent && frame[layout.frame_owner] >= kFirstInternalOwner) continue;
    const auto* code = reinterpret_cast<const char*>(field_at<uintptr_t>(frame, layout.frame_code) & ~kReferenceTags);
    if (code == nullptr || field_at(code, kObjectType) != code_type_) break;
    const ptrdiff_t offset = layout.code_instructions == kAbsent
                                 ? field_at<int>(frame, layout.frame_instruction) * kInstructionBytes
                                 : field_at(frame, layout.frame_instruction) - (code + layout.code_instructions);
    places[count++] = {code, field_at(code, layout.code_file), field_at(code, layout.code_function), offset};
  }
  return count;
}

Frame Interpreter::describe(const Place& place) const {
  const int line = line_at_(place.code, static_cast<int>(place.offset));
  return {text_of(place.function), text_of(place.file), static_cast<uint32_t>(std::max(0, line))};
}

std::string Interpreter::text_of(const void* string) const {
  std::string text;
  const ptrdiff_t length = length_of_(string);
  for (ptrdiff_t index = 0; index < length; ++index) append_utf8(text, character_of_(string, index));
  return text;
}

}  // namespace clvet::python
