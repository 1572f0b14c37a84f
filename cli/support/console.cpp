#include "cli/support/console.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

#include "common/base/text.hpp"

namespace clvet::cli {

void say(std::string_view message) {
  const std::string line = "clvet: " + printable(message) + '\n';
  fwrite(line.data(), 1, line.size(), stderr);
}

void print_result(std::string_view text) {
  if (fwrite(text.data(), 1, text.size(), stdout) != text.size() || fflush(stdout) != 0) {
    throw Misuse(std::string("cannot write to standard output: ") + strerror(errno));
  }
}

}  // namespace clvet::cli
