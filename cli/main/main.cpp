#include <exception>

#include "cli/main/command_line.hpp"
#include "cli/support/console.hpp"

int main(int argc, char** argv) {
  try {
    return clvet::cli::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    clvet::cli::say(error.what());
    return clvet::cli::kMisuseStatus;
  }
}
