#include "cli/support/capture.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "cli/support/files.hpp"
#include "common/base/files.hpp"

namespace clvet::cli {
namespace {

std::string contents_of(const File& file) {
  lseek(fileno(file.get()), 0, SEEK_SET);
  return read_all(fileno(file.get())).value_or("");
}

}  // namespace

std::string ending_of(int status) {
  if (WIFEXITED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return WTERMSIG(status) == SIGALRM ? "no answer in time" : strsignal(WTERMSIG(status));
}

int execute(std::vector<std::string> command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execvp(argv.front(), argv.data());
  return errno;
}

Captured capture(const std::vector<std::string>& command, const Variables& variables, unsigned seconds,
                 const std::string& input) {
  const File in(tmpfile());
  const File out(tmpfile());
  const File errors(tmpfile());
  if (!in || !out || !errors) return {.ending = fmt::format("no temporary file: {}", strerror(errno))};
  fwrite(input.data(), 1, input.size(), in.get());
  fseek(in.get(), 0, SEEK_SET);

  const pid_t child = fork();
  if (child == 0) {
    dup2(fileno(in.get()), STDIN_FILENO);
    dup2(fileno(out.get()), STDOUT_FILENO);
    dup2(fileno(errors.get()), STDERR_FILENO);
    set_variables(variables);
    alarm(seconds);
    execute(command);
    _exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) return {.ending = strerror(errno)};
  return {status == 0, ending_of(status), contents_of(out), contents_of(errors)};
}

}  // namespace clvet::cli
