#include "layer/model/memory.hpp"

#include <algorithm>

namespace clvet {
namespace {

constexpr size_t kMaxUses = 1024;
constexpr size_t kUsesSearched = 8;  // a loop's repeats are among the latest
constexpr int kRowsCompared = 256;   // rows that interleave for this long do so throughout

bool supersedes(const Use& later, const Use& earlier, const Order& order) {
  if ((earlier.writes && !later.writes) || (later.atomic && !earlier.atomic)) return false;
  if ((later.by_mapping && !earlier.by_mapping) || (later.assumed && !earlier.assumed)) return false;
  if (!order.precedes(earlier.position.tick, later.position)) return false;
  if (later.region == earlier.region) return later.certainty >= earlier.certainty;
  return later.certainty == Certainty::all && later.region.contiguous() &&
         later.region.hull().contains(earlier.region.hull());
}

/// Returns what `dense` certainly shares with an access that may skip bytes.
std::optional<ByteRange> overlap_with_sparse(const Region& dense, ByteRange sparse, Certainty certainty) {
  if (dense.overlap(Region::of(sparse)) == sparse) return sparse;
  if (certainty != Certainty::ends) return std::nullopt;
  const bool holds_an_end = dense.overlap({sparse.begin, 1}) || dense.overlap({sparse.end - 1, 1});
  if (!holds_an_end) return std::nullopt;
  return dense.hull().intersect(sparse);
}

std::optional<ByteRange> overlap_of_cores(const Region& earlier, const Region& later) {
  if (earlier.empty() || later.empty()) return std::nullopt;
  if (later.offset < earlier.offset) return overlap_of_cores(later, earlier);
  std::optional<ByteRange> shared;
  later.for_each_row([&, rows = kRowsCompared](ByteRange row) mutable {
    shared = earlier.overlap(Region::of(row));
    return !shared && --rows > 0;
  });
  return shared;
}

template <class AccessOrUse>
std::optional<ByteRange> overlap_with_cores(const AccessOrUse& a, const Access& b) {
  if (a.certainty == Certainty::possible || b.certainty == Certainty::possible) return std::nullopt;
  std::optional<ByteRange> shared = overlap_of_cores(a.core, b.core);
  if (!shared) shared = certain_overlap(a.region, a.certainty, b.region, b.certainty);
  if (!shared && !a.core.empty()) shared = certain_overlap(a.core, Certainty::all, b.region, b.certainty);
  if (!shared && !b.core.empty()) shared = certain_overlap(a.region, a.certainty, b.core, Certainty::all);
  return shared;
}

}  // namespace

Region ImageShape::region(const size_t* origin, const size_t* pixels) const {
  if (origin == nullptr || pixels == nullptr) return {};
  const size_t byte_origin[] = {saturating_multiply(origin[0], element_size), origin[1], origin[2]};
  const size_t byte_extent[] = {saturating_multiply(pixels[0], element_size), pixels[1], pixels[2]};
  return Region::rect(byte_origin, byte_extent, row_pitch, slice_pitch);
}

Region ImageShape::host_region(const size_t* pixels, uint64_t host_row_pitch, uint64_t host_slice_pitch) const {
  if (pixels == nullptr) return {};
  const size_t byte_extent[] = {saturating_multiply(pixels[0], element_size), pixels[1], pixels[2]};
  if (type != CL_MEM_OBJECT_IMAGE1D_ARRAY) return Region::rect(nullptr, byte_extent, host_row_pitch, host_slice_pitch);
  return Region::rect(nullptr, byte_extent, host_slice_pitch != 0 ? host_slice_pitch : host_row_pitch, 0);
}

std::shared_ptr<const Mapping> Memory::find_open_mapping(const void* pointer) const {
  return storage->mappings.find_open(*this, pointer);
}

std::optional<ByteRange> certain_overlap(const Region& a, Certainty of_a, const Region& b, Certainty of_b) {
  if (of_a < of_b) return certain_overlap(b, of_b, a, of_a);
  if (of_b == Certainty::possible || !a.hull().overlaps(b.hull())) return std::nullopt;
  if (of_b == Certainty::all) return a.overlap(b);
  if (of_a == Certainty::all) return overlap_with_sparse(a, b.hull(), of_b);

  const ByteRange first = a.hull();
  const ByteRange second = b.hull();
  if (of_b != Certainty::ends || (first.begin != second.begin && first.end != second.end)) return std::nullopt;
  return first.intersect(second);
}

std::optional<ByteRange> certain_overlap(const Access& a, const Access& b) { return overlap_with_cores(a, b); }
std::optional<ByteRange> certain_overlap(const Use& a, const Access& b) { return overlap_with_cores(a, b); }

void Storage::remember(Use use, const Order& order) {
  if (uses.size() == 1 && supersedes(use, uses.front(), order)) {
    uses.front() = std::move(use);
    single_lane = true;
    only_read = !uses.front().writes;
    return;
  }

  const auto is_complete = [&](const Use& old) { return order.is_complete(old.position.tick); };
  if (!uses.empty() && (is_complete(uses.front()) || uses.size() >= kMaxUses)) {
    std::erase_if(uses, is_complete);
    only_read = std::ranges::none_of(uses, &Use::writes);
  }
  only_read &= !use.writes;

  const auto latest = uses.end() - static_cast<ptrdiff_t>(std::min(uses.size(), kUsesSearched));
  uses.erase(std::remove_if(latest, uses.end(), [&](const Use& old) { return supersedes(use, old, order); }),
             uses.end());

  if (uses.size() >= kMaxUses) {
    const auto kept = uses.begin() + kMaxUses / 2;
    Use merged = *std::prev(kept);
    const auto absorb = [&merged](const Use& old) {
      merged.writes |= old.writes;
      merged.region = Region::of(merged.region.hull().hull(old.region.hull()));
    };
    std::for_each(uses.begin(), kept, absorb);
    if (dropped && !is_complete(*dropped)) absorb(*dropped);
    dropped = std::make_unique<Use>(std::move(merged));
    uses.erase(uses.begin(), kept);
  }
  single_lane = uses.empty() || (single_lane && uses.front().position.tick.lane == use.position.tick.lane);
  uses.push_back(std::move(use));
}

}  // namespace clvet
