"""A process with many distinct stacks keeps one symbolizer, which the program must not notice."""

import pytest

SITES = 60
MAIN = """
int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  for (int index = 0; index < SITES; index++) {
    if (index == 20 && !strcmp(argv[1], "reuses-descriptors")) {
      int file = open("untouched", O_CREAT | O_RDWR, 0600);
      for (int descriptor = file + 1; descriptor < 300; descriptor++) dup2(file, descriptor);
    }
    if (index == 20 && !strcmp(argv[1], "forks") && fork() == 0) {
      for (; index < SITES; index++) sites[index]();
      _exit(0);
    }
    sites[index]();
  }
  if (!strcmp(argv[1], "forks")) wait(NULL);
  REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1);
  return 0;
}
"""


def program_text():
    """The call of site N is on line N + 1, in a function that is inlined."""
    lines = ['#include "case.h"']
    lines += [
        f"static inline __attribute__((always_inline)) void inner{n}(void) {{ clFinish((void*){n}); }}"
        f" void site{n}(void) {{ inner{n}(); }}"
        for n in range(1, SITES + 1)
    ]
    lines += ["#include <fcntl.h>", "#include <sys/wait.h>", "#include <unistd.h>", f"#define SITES {SITES}"]
    lines += ["void (*sites[])(void) = {" + ",".join(f"site{n}" for n in range(1, SITES + 1)) + "};"]
    return "\n".join(lines) + MAIN


@pytest.mark.parametrize("habit", ["none", "reuses-descriptors", "forks"])
def test_each_finding_has_its_own_frames(clvet, compile_c, tmp_path, habit):
    run = clvet.run([compile_c(program_text()), habit], cwd=tmp_path)
    assert run.status == 66, run.output
    for pid in {finding.pid for finding in run.errors}:
        stacks = [
            [(frame.function, frame.line) for frame in finding.stack[:2]]
            for finding in run.errors
            if finding.pid == pid
        ]
        first = 1 if pid == run.errors[0].pid else 21
        assert stacks == [[(f"inner{n}", n + 1), (f"site{n}", n + 1)] for n in range(first, SITES + 1)]
    if habit == "reuses-descriptors":
        assert (tmp_path / "untouched").read_bytes() == b""
