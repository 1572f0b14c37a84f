#include "prover/sharing/earlier_writes.hpp"

#include <algorithm>
#include <numeric>

#include "prover/sharing/digits.hpp"

namespace clvet::proof {
namespace {

constexpr int kCasesToCoverARead = 200;
constexpr int kMostStoresForARead = 24;
constexpr int kMostBlindChoices = 4;
constexpr uint64_t kLastRoundProbed = 16;

}  // namespace

bool EarlierWrites::cover_all_reads() {
  if (!graph_.has_groups()) return false;
  for (const SummaryAccess* access : object_.accesses) {
    const uint64_t width = plan_.program.sites[access->site].width;
    if (width == 0) return false;
    piece_width_ = std::gcd(piece_width_, width);
  }
  return std::ranges::all_of(object_.accesses,
                             [&](const SummaryAccess* access) { return !access->reads || covers(*access); });
}

// Each piece that a search finds uncovered picks the next store, so that stores elsewhere never burden the search.
bool EarlierWrites::covers(const SummaryAccess& read) {
  Piece piece{.item = graph_.item_in(graph_.any_group(0), graph_.any_local_id(0))};
  piece.read = instance_of(graph_, plan_.kernel.summary, read, piece.item, 0, 0);
  const NodeId number = graph_.distance();
  const NodeId start = graph_.copy(piece.read.views.back(), read.offset);
  const uint64_t pieces = plan_.program.sites[read.site].width / piece_width_;
  piece.offset = graph_.apply(Op::add, start, graph_.apply(Op::multiply, number, graph_.constant(piece_width_)));
  // A twin skips what lies outside the object.
  NodeId uncovered =
      graph_.all_of({piece.item.exists, graph_.less(number, graph_.constant(pieces)),
                     graph_.copy(piece.read.views.back(), read.guard),
                     graph_.less(graph_.constant(-Wide{piece_width_}), piece.offset),
                     graph_.less(piece.offset, graph_.constant(extent_of(plan_, inputs_, object_).high + 1))});

  std::vector<Candidate> candidates = candidates_for(piece.read);
  int blind_choices = 0;
  for (int stores = 0; stores <= kMostStoresForARead && blind_choices <= kMostBlindChoices; ++stores) {
    const Outcome outcome = graph_.search(uncovered, piece.offset, kCasesToCoverARead);
    if (outcome == Outcome::impossible) return true;
    const auto first_that_is = [&](std::optional<Wide> wanted) {
      return std::ranges::find_if(candidates,
                                  [&](Candidate& each) { return graph_.value(condition_of(piece, each)) == wanted; });
    };
    auto chosen = outcome == Outcome::found ? first_that_is(1) : candidates.begin();
    if (outcome == Outcome::found && chosen == candidates.end()) chosen = first_that_is(std::nullopt);
    if (chosen == candidates.end()) return false;
    blind_choices += outcome == Outcome::unknown ? 1 : 0;
    uncovered = graph_.both(uncovered, graph_.invert(condition_of(piece, *chosen)));
    candidates.erase(chosen);
  }
  return false;
}

std::vector<EarlierWrites::Candidate> EarlierWrites::candidates_for(const Instance& read) const {
  std::vector<Candidate> candidates;
  for (const SummaryAccess* store : object_.accesses) {
    if (store->reads || store->is_sparse || plan_.program.sites[store->site].atomic) continue;
    const LoopNest loops = nest_of(plan_.kernel.summary, store->inner_loop);
    const size_t common = common_depth(loops, read.loops);
    const bool is_alike = store->offset == read.access->offset && common == loops.size();
    if (store < read.access && is_alike) candidates.push_back({Writer::reader, store, common});
    if (store < read.access) candidates.push_back({Writer::in_same_round, store, common});
    for (size_t depth = common; depth-- > 0;) candidates.push_back({Writer::in_previous_round, store, depth});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::writer);
  return candidates;
}

NodeId EarlierWrites::condition_of(const Piece& piece, Candidate& candidate) {
  if (candidate.covers != kNoNode) return candidate.covers;
  candidate.covers = candidate.writer == Writer::reader
                         ? writes(piece, *candidate.store, piece.read.views[candidate.shared_loops])
                         : written_by_another(piece, candidate);
  return candidate.covers;
}

NodeId EarlierWrites::writes(const Piece& piece, const SummaryAccess& store, PairGraph::View view) {
  const NodeId into = graph_.apply(Op::subtract, piece.offset, graph_.copy(view, store.offset));
  const NodeId last = graph_.constant(plan_.program.sites[store.site].width - piece_width_);
  return graph_.all_of({graph_.copy(view, store.guard), graph_.invert(graph_.less(into, graph_.constant(0))),
                        graph_.invert(graph_.less(last, into))});
}

NodeId EarlierWrites::written_by_another(const Piece& piece, const Candidate& candidate) {
  const SummaryAccess& store = *candidate.store;
  const std::optional<Point> probe = find_probe(store);
  if (!probe) return PairGraph::kFalse;
  const LoopNest loops = nest_of(plan_.kernel.summary, store.inner_loop);
  std::vector<NodeId> rounds(loops.size(), graph_.constant(0));
  std::copy_n(piece.read.rounds.begin(), candidate.shared_loops, rounds.begin());
  size_t settled = candidate.shared_loops;
  NodeId has_round = PairGraph::kTrue;
  if (candidate.writer == Writer::in_previous_round) {
    has_round = graph_.less(graph_.constant(0), piece.read.rounds[settled]);
    rounds[settled] = graph_.plus(piece.read.rounds[settled], -1);
    ++settled;
  }

  PairGraph::Ids local{};
  Digits digits(graph_);
  for (uint32_t dimension = 0; dimension < 3; ++dimension) {
    const uint64_t probed = probe->position[dimension];
    local[dimension] = graph_.constant(probed);
    digits.add(local[dimension], probed, inputs_.local_size(dimension).value_or(1) - 1, [&](uint64_t id) {
      Point point = *probe;
      point.position[dimension] = id;
      return offset_at(store, point);
    });
  }
  for (size_t depth = settled; depth < loops.size(); ++depth) {
    digits.add(rounds[depth], 0, kLastRoundProbed, [&](uint64_t round) {
      return offset_at(store, {probe->position, {{plan_.kernel.summary.loops[loops[depth]].round, round}}});
    });
  }

  const auto view_of = [&](const PairGraph::Item& item) {
    PairGraph::View view = item.view;
    for (size_t depth = 0; depth < loops.size(); ++depth) view = graph_.in_round(view, loops[depth], rounds[depth]);
    return view;
  };
  const NodeId at_probe = graph_.copy(view_of(graph_.item_in(piece.item.group, local)), store.offset);
  const NodeId is_solved = digits.solve(graph_.apply(Op::subtract, piece.offset, at_probe));
  const PairGraph::Item writer = graph_.item_in(piece.item.group, local);
  return graph_.all_of({has_round, is_solved, writer.exists, writes(piece, store, view_of(writer))});
}

// Gives a corner of the first group whose address is inside the object, and if possible one that makes the store.
std::optional<Point> EarlierWrites::find_probe(const SummaryAccess& store) {
  std::optional<Point> found;
  for (unsigned corner = 0; corner < 1U << inputs_.range.dimensions; ++corner) {
    Point point;
    for (uint32_t dimension = 0; dimension < 3; ++dimension) {
      if ((corner >> dimension & 1) != 0) point.position[dimension] = inputs_.local_size(dimension).value_or(1) - 1;
    }
    if (!offset_at(store, point)) continue;
    if (concrete_.value(store.guard) != 0) return point;
    if (!found) found = point;
  }
  return found;
}

// Gives nothing for an address outside the object.
std::optional<Wide> EarlierWrites::offset_at(const SummaryAccess& store, const Point& point) {
  concrete_.move_to(point);
  const std::optional<Wide> offset = concrete_.value(store.offset);
  return offset && extent_of(plan_, inputs_, object_).contains(*offset) ? offset : std::nullopt;
}

}  // namespace clvet::proof
