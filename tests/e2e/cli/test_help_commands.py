"""explain, checks, doctor, the manual page and completion."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.mark.parametrize("topic", ["-48", "48", "CL_INVALID_KERNEL", "invalid_kernel", "0xffffffd0"])
def test_explains_an_error_code_however_it_is_spelled(command, topic):
    assert command("explain", topic).stdout.startswith("CL_INVALID_KERNEL (-48)\n")


def test_lists_and_explains_every_check(command):
    ids = {page.stem.replace("_", "-") for page in ROOT.glob("checks/*/*.md")}
    assert set(re.findall(r"^  ([a-z-]+) ", command("checks").stdout, re.M)) == ids
    for check in ids:
        page = command("explain", check.upper()).stdout
        assert page.startswith(f"{check} (")
        assert [line for line in page.splitlines() if len(line) > 100 and not line.startswith(" " * 6)] == []


def test_checks_page_is_current(command):
    current = command("checks", "--format", "markdown").stdout
    assert (ROOT / "docs/checks.md").read_text() == current, "run: clvet checks --format markdown > docs/checks.md"


@pytest.mark.parametrize(("subcommand", "page"), [("run", "usage.md"), ("report", "reports.md")])
def test_every_option_is_in_the_docs_and_the_manual(command, build_dir, subcommand, page):
    flags = set(re.findall(r"--[a-z-]+|CLVET_[A-Z_]+", command(subcommand, "--help").stdout)) - {"--help", "--all-runs"}
    manual = (build_dir / "share/man/man1/clvet.1").read_text().replace("\\-", "-")
    assert len(flags) > 10
    assert [flag for flag in flags if flag not in (ROOT / "docs" / page).read_text() or flag not in manual] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "report replay"),
        ("run --mode d", "default deep"),
        ("run --quiet --fa", "--fail-on"),
        ("report --id map-l", "map-leak"),
        ("explain CL_INVALID_KERNEL_N", "CL_INVALID_KERNEL_NAME"),
        ("run -- ./app --mo", ""),
    ],
)
def test_completion(build_dir, typed, offered):
    script = f"""source {build_dir}/share/bash-completion/completions/clvet
        COMP_WORDS=(clvet {typed}); COMP_CWORD={len(typed.split())}; _clvet; echo "${{COMPREPLY[*]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_doctor_catches_its_planted_bugs(command, driver):
    result = command("doctor")
    assert result.returncode == 0, result.stdout
    assert ("layers work" if driver.has_layers else "layers do not work") in result.stdout
    assert result.stdout.count("caught a planted") == 2 * len(re.findall(r"^ +device ", result.stdout, re.M)) > 0


def test_doctor_fails_without_a_driver(command, tmp_path):
    result = command("doctor", env={"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""})
    assert result.returncode == 1
    assert "no OpenCL platform" in result.stdout
