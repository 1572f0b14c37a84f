#include "common/stored/capture.hpp"

#include <algorithm>

#include "common/base/byte_range.hpp"

namespace clvet::stored {
namespace {

constexpr size_t kLargestPiece = size_t{8} << 20;
constexpr size_t kMostCaptureRecords = size_t{1} << 20;
constexpr uint64_t kLargestObject = uint64_t{1} << 40;

/// A piece continues the bytes of the latest block.
struct Piece {
  static constexpr uint64_t kKind = 5;

  std::string bytes;

  static void fields(auto& self, auto& io) { io(self.bytes); }
};

struct CaptureEnd {
  static constexpr uint64_t kKind = 6;

  uint64_t records = 0;  // before this one

  static void fields(auto& self, auto& io) { io(self.records); }
};

void validate_object(const Capture& capture, uint64_t number) {
  using Kind = CapturedObject::Kind;
  const CapturedObject& object = capture.object(number);
  require(object.parent < number, "an object is made from a later one");
  require(object.size != 0 && object.size <= kLargestObject, "an object has an impossible size");
  require(object.misalignment < kHostAlignment, "an object has an impossible alignment");
  if (object.kind == Kind::image) {
    require(object.extent.size() == 3, "an image has no size");
    uint64_t room = object.size;
    for (const uint64_t factor : {object.pixel_size, object.extent[0], object.extent[1], object.extent[2]}) {
      require(factor != 0 && factor <= room, "an image does not fit its size");
      room /= factor;
    }
  }
  if (object.parent == 0) return require(object.kind != Kind::sub_buffer, "a sub-buffer has no buffer");
  const CapturedObject& parent = capture.object(object.parent);
  require(ByteRange::sized(object.offset, object.size).end <= parent.size, "an object lies outside its parent");
  require(object.kind != Kind::svm && (object.kind != Kind::buffer || parent.kind == Kind::svm) &&
              (object.kind != Kind::sub_buffer || parent.kind == Kind::buffer),
          "an object cannot be made from its parent");
}

void validate_capture(const Capture& capture) {
  const CapturedLaunch& launch = capture.launch;
  const size_t dimensions = launch.global.size();
  const auto fits = [&](const std::vector<uint64_t>& sizes) { return sizes.empty() || sizes.size() == dimensions; };
  require(dimensions >= 1 && dimensions <= 3 && fits(launch.local) && fits(launch.offset), "the range is impossible");
  require(!capture.units.empty(), "it has no program");
  const auto is_object = [&](uint64_t number) { return number >= 1 && number <= capture.objects.size(); };
  for (uint64_t number = 1; is_object(number); ++number) validate_object(capture, number);
  for (const CapturedArgument& argument : launch.arguments) {
    if (argument.kind != CapturedArgument::Kind::memory) continue;
    require(is_object(argument.object) && argument.offset <= capture.object(argument.object).size,
            "an argument names no object");
  }
  for (const Block& block : capture.blocks) {
    require(is_object(block.object) && block.type.is_valid() && block.first <= kLargestObject, "a block is impossible");
    require(!block.is_output || block.argument < launch.arguments.size(), "an output names no argument");
    const CapturedObject& object = capture.object(block.object);
    require(!block.bytes.empty() && ByteRange::sized(block.offset, block.bytes.size()).end <= object.packed_size(),
            "a block lies outside its object");
    require(object.kind != CapturedObject::Kind::image || block.bytes.size() == object.packed_size(),
            "a block holds only a part of an image");
  }
}

}  // namespace

void write_capture(const Capture& capture, const std::function<void(std::string_view)>& write) {
  Compressor compressor;
  uint64_t records = 0;
  const auto add = [&](const auto& record) {
    Encoder encoder;
    encoder.add_record(record);
    write(compressor.frame_of(encoder.bytes));
    ++records;
  };
  write(kCaptureFormat.preamble());
  add(capture.launch);
  for (const CapturedUnit& unit : capture.units) add(unit);
  for (const CapturedObject& object : capture.objects) add(object);
  for (const Block& block : capture.blocks) {
    add(block);
    for (size_t at = 0; at < block.bytes.size(); at += kLargestPiece) add(Piece{block.bytes.substr(at, kLargestPiece)});
  }
  add(CaptureEnd{records});
}

Capture parse_capture(std::string_view file) {
  Capture capture;
  uint64_t records = 0;
  bool has_ended = false;
  for_each_record(file, kCaptureFormat, [&](uint64_t kind, Decoder& body) {
    require((records == 0) == (kind == CapturedLaunch::kKind), "it does not start with one launch");
    require(!has_ended && records < kMostCaptureRecords, "it has too many records");
    if (kind == CapturedLaunch::kKind) body(capture.launch);
    if (kind == CapturedUnit::kKind) body(capture.units.emplace_back());
    if (kind == CapturedObject::kKind) body(capture.objects.emplace_back());
    if (kind == Block::kKind) body(capture.blocks.emplace_back());
    if (kind == Piece::kKind) {
      require(!capture.blocks.empty(), "bytes belong to no block");
      capture.blocks.back().bytes += body.read<std::string_view>();
    }
    has_ended = kind == CaptureEnd::kKind;
    if (has_ended) require(body.read<CaptureEnd>().records == records, "a record is missing");
    ++records;
  });
  if (!has_ended) throw Unreadable("it is cut short");
  validate_capture(capture);
  return capture;
}

}  // namespace clvet::stored
