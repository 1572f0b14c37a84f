#include "common/stored/container.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <new>
#include <vector>

#include "common/base/files.hpp"

namespace clvet::stored {
namespace {

constexpr size_t kPreambleSize = 12;

static_assert(std::endian::native == std::endian::little, "the files hold values as a little-endian device has them");

void check_preamble(std::string_view start, const FileFormat& format) {
  if (!start.starts_with(format.magic)) throw Unreadable(fmt::format("it is not {}", format.name));
  if (start.size() < kPreambleSize) throw Unreadable("it is cut short");
  uint32_t version = 0;
  std::memcpy(&version, &start[format.magic.size()], sizeof version);
  if (version == 0 || version > format.version) {
    throw Unreadable(fmt::format("its format has version {}, and this clvet reads up to {}", version, format.version));
  }
}

[[noreturn]] void refuse_as_too_large(uint64_t limit) {
  throw Unreadable(fmt::format("it is too large: the limit is {} MiB", limit >> 20));
}

std::vector<std::string_view> frames_in(std::string_view rest, const FileFormat& format) {
  std::vector<std::string_view> frames;
  for (uint64_t total = 0; !rest.empty(); rest.remove_prefix(frames.back().size())) {
    const uint64_t expanded = ZSTD_getFrameContentSize(rest.data(), rest.size());
    if (expanded < ZSTD_CONTENTSIZE_ERROR && expanded > kLargestFrame) refuse_as_too_large(kLargestFrame);
    const size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (ZSTD_isError(size) != 0) throw Unreadable("it is cut short or damaged");
    require(expanded != 0 && expanded <= kLargestFrame, "a frame does not give its size");
    total += expanded;
    if (total > format.largest) refuse_as_too_large(format.largest);
    frames.push_back(rest.substr(0, size));
  }
  return frames;
}

}  // namespace

std::string FileFormat::preamble() const {
  return std::string(magic).append(reinterpret_cast<const char*>(&version), sizeof version);
}

Compressor::Compressor() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
}

std::string Compressor::frame_of(std::string_view records) {
  // For a small frame, the tables of an entropy coder take more time than all the rest.
  constexpr size_t kSmallFrame = 8192;
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, records.size() < kSmallFrame ? -1 : 1);
  std::string frame(ZSTD_compressBound(records.size()), '\0');
  const size_t size = ZSTD_compress2(context_.get(), frame.data(), frame.size(), records.data(), records.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  frame.resize(size);
  return frame;
}

std::string read_stored_file(const std::string& path, const FileFormat& format) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || fstat(*file, &status) != 0) throw Unreadable(strerror(errno));
  if (!S_ISREG(status.st_mode)) throw Unreadable("it is not a plain file");
  std::string start(kPreambleSize, '\0');
  start.resize(std::max<ssize_t>(0, pread(*file, start.data(), start.size(), 0)));
  check_preamble(start, format);
  // A frame that does not compress is a little larger than what it holds.
  const uint64_t limit = format.largest + format.largest / 8;
  if (static_cast<uint64_t>(status.st_size) > limit) refuse_as_too_large(format.largest);
  std::optional<std::string> bytes = read_all(*file, limit);
  if (!bytes) throw Unreadable(strerror(errno));
  return std::move(*bytes);
}

void for_each_record(std::string_view file, const FileFormat& format,
                     const std::function<void(uint64_t kind, Decoder& body)>& visit) {
  check_preamble(file, format);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string bytes;
  uint64_t item_count = 0;
  for (const std::string_view frame : frames_in(file.substr(kPreambleSize), format)) {
    bytes.resize(ZSTD_getFrameContentSize(frame.data(), frame.size()));
    const size_t size = ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size());
    require(size == bytes.size(), "a frame does not match its checksum");
    for (Decoder records(bytes, item_count); !records.is_at_end();) {
      const auto kind = records.read<uint64_t>();
      require(kind != 0, "a record has no kind");
      records.count_items(1);
      Decoder body(records.read<std::string_view>(), item_count);
      visit(kind, body);
    }
  }
}

bool make_private_folder(const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    mkdir(path.substr(0, slash).c_str(), 0700);
  }
  if (mkdir(path.c_str(), 0700) == 0) return true;
  return errno == EEXIST && access((path + "/.").c_str(), W_OK) == 0;
}

}  // namespace clvet::stored
