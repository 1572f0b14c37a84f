// Holds what one parse of a unit needs to know from the driver, and what stands in the way of trusting that parse.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/kernel/driver_probe.hpp"

namespace clang {
class SourceLocation;
class SourceManager;
}  // namespace clang

namespace clvet::compiler {

/// An obstacle is an error of Clang's, or something that the driver may have read in another way.
struct Obstacle {
  std::string reason;
  std::optional<uint32_t> token;  // If it concerns only the code around one token, this is that token's position.
  bool is_error = false;
};

class Inquiry {
 public:
  /// Without a driver, nothing is ever asked or answered.
  Inquiry(const Answers& answers, bool has_driver) : answers_(answers), has_driver_(has_driver) {}

  bool has_driver() const { return has_driver_; }
  const Answers& answers() const { return answers_; }

  /// Gives null when there is no answer yet. The parse then goes on by a guess, only to find further questions.
  const Answer* ask(Question::Kind kind, std::string text);
  const std::set<Question>& open_questions() const { return open_questions_; }

  void add(Obstacle obstacle) { obstacles_.push_back(std::move(obstacle)); }
  /// Adds an obstacle that is no error of Clang's.
  void refuse(const std::string& why, std::optional<uint32_t> token = std::nullopt);
  const std::vector<Obstacle>& obstacles() const { return obstacles_; }

 private:
  const Answers& answers_;
  bool has_driver_;
  std::set<Question> open_questions_;
  std::vector<Obstacle> obstacles_;
};

/// Gives text such as "line 3: " or "config.h:3: ".
std::string place_prefix(clang::SourceLocation location, const clang::SourceManager& sources);

}  // namespace clvet::compiler
