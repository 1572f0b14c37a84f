#include "compiler/algebra/sequencing.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace clvet::compiler {

void EffectLog::add(Kind kind, uint32_t object, ByteRange bytes) {
  if (open_scopes_ == 0) return;
  effects_.push_back({object, kind, bytes});
  if (kind == Kind::write) writes_end_ = effects_.size();
  if (kind == Kind::creation) creations_end_ = effects_.size();
}

UnsequencedOperands::UnsequencedOperands(EffectLog& log) : log_(log), first_(log.effects_.size()), latest_(first_) {
  ++log_.open_scopes_;
}

UnsequencedOperands::~UnsequencedOperands() {
  if (--log_.open_scopes_ != 0) return;
  log_.effects_.clear();
  log_.writes_end_ = log_.creations_end_ = 0;
}

// Repeats are dropped, and so are effects on objects that the operand created, such as the variables of a callee.
void UnsequencedOperands::condense_latest() {
  std::vector<EffectLog::Effect>& effects = log_.effects_;
  log_.budget_.spend(4 * (effects.size() - latest_));
  std::set<uint32_t> created;
  std::set<std::tuple<uint32_t, EffectLog::Kind, uint64_t, uint64_t>> seen;
  size_t kept = latest_;
  log_.writes_end_ = std::min(log_.writes_end_, latest_);
  log_.creations_end_ = std::min(log_.creations_end_, latest_);
  for (const EffectLog::Effect effect : std::span(effects).subspan(latest_)) {
    if (effect.kind == EffectLog::Kind::creation) created.insert(effect.object);
    if (created.contains(effect.object)) continue;
    if (!seen.emplace(effect.object, effect.kind, effect.bytes.begin, effect.bytes.end).second) continue;
    effects[kept++] = effect;
    if (effect.kind == EffectLog::Kind::write) log_.writes_end_ = kept;
  }
  effects.resize(kept);
}

void UnsequencedOperands::end_operand() {
  const std::vector<EffectLog::Effect>& effects = log_.effects_;
  if (log_.writes_end_ > latest_ || log_.creations_end_ > latest_) condense_latest();
  if (log_.writes_end_ > first_) {
    log_.budget_.spend((latest_ - first_) * (effects.size() - latest_));
    for (const EffectLog::Effect& later : std::span(effects).subspan(latest_)) {
      for (const EffectLog::Effect& earlier : std::span(effects).subspan(first_, latest_ - first_)) {
        const bool writes = earlier.kind == EffectLog::Kind::write || later.kind == EffectLog::Kind::write;
        if (writes && earlier.object == later.object && !earlier.bytes.intersect(later.bytes).empty()) {
          log_.conflicts_.insert(later.object);
        }
      }
    }
  }
  latest_ = effects.size();
}

}  // namespace clvet::compiler
