"""`clvet report` on the logs of real runs."""

import json
import re
import shutil
import stat
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

HERE = Path(__file__).resolve().parent
HOSTILE = '</pre><script>alert(1)</script><img src=x onerror="x">]]>\x1b[2J\x00\u202e&amp;'


def ids_in(result):
    return [finding["id"] for finding in json.loads(result.stdout)["findings"]]


@pytest.fixture
def hostile_log(overrun_log, tmp_path):
    """The real log, with markup and control characters in every piece of text."""

    def poisoned(value):
        if isinstance(value, dict):
            return {key: item if key in ("type", "severity") else poisoned(item) for key, item in value.items()}
        if isinstance(value, list):
            return [poisoned(item) for item in value]
        return value + HOSTILE if isinstance(value, str) else value

    log = tmp_path / "hostile.jsonl"
    log.write_text("".join(json.dumps(poisoned(json.loads(line))) + "\n" for line in overrun_log.open()))
    return log


def test_text_has_the_finding_its_count_and_the_summary(command, overrun_log):
    result = command("report", overrun_log)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("clvet: error[kernel-out-of-bounds]: kernel 'shift' reads 4 bytes")
    assert "= seen 3 times\n" in result.stdout
    assert "clvet: 1 error, 1 warning" in result.stdout


def test_without_an_argument_it_shows_the_last_run(command, overrun, tmp_path):
    state = {"XDG_STATE_HOME": str(tmp_path)}
    assert command("report", env=state).returncode == 2
    for program in ([overrun, "fixed"], [overrun], ["true"]):
        command("run", "--", *program, env=state)
    assert ids_in(command("report", "--format", "json", env=state)) == ["kernel-out-of-bounds"]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], ["kernel-out-of-bounds", "object-leak"]),
        (["--id", "Object_Leak"], ["object-leak"]),
        (["--severity", "error"], ["kernel-out-of-bounds"]),
        (["--kernel", "sh*"], ["kernel-out-of-bounds"]),
        (["--kernel", "-shift"], ["object-leak"]),
        (["--object", "buffer #1"], ["kernel-out-of-bounds"]),
    ],
)
def test_filters(command, overrun_log, options, ids):
    assert ids_in(command("report", "--format", "json", *options, overrun_log)) == ids


def test_trace_gives_a_clean_run_a_history_and_a_timeline(clvet, command, overrun):
    log = clvet.run([overrun, "fixed"], options=["--trace"]).log
    calls = re.findall(r" (cl\w+)\(", command("report", "--object", "buffer #2", log).stdout)
    assert (calls[0], calls[-1]) == ("clCreateBuffer", "clReleaseMemObject")
    assert command("report", "--format", "html", log).stdout.count("launch shift") == 3


def test_sarif_points_at_the_kernels_line(command, overrun_log):
    sarif = json.loads(command("report", "--format", "sarif", "--source-root", HERE.parent, overrun_log).stdout)
    [run] = sarif["runs"]
    result = run["results"][0]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "kernel-out-of-bounds"
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"] == {"uri": "cli/overrun.c", "uriBaseId": "SRCROOT"}
    source = (HERE / "overrun.c").read_text().splitlines()
    assert "in[i + by]" in source[location["region"]["startLine"] - 1]


def test_sarif_doubles_braces_in_message_strings(command, overrun_log):
    records = [json.loads(line) for line in overrun_log.read_text().splitlines()]
    log = "".join(json.dumps(record | {"message": "if (i) { a[{0}] }"}) + "\n" for record in records)
    [run] = json.loads(command("report", "--format", "sarif", "-", input=log).stdout)["runs"]
    assert run["results"][0]["message"]["text"].startswith("if (i) {{ a[{{0}}] }}\n")
    for text in run["tool"]["driver"]["rules"][0]["help"].values():
        assert not re.search("[{}]", text.replace("{{", "").replace("}}", ""))


def test_json_has_each_field_of_a_device(command, overrun_log):
    [logged] = [
        record for record in map(json.loads, overrun_log.read_text().splitlines()) if record["type"] == "device"
    ]
    [device] = json.loads(command("report", "--format", "json", overrun_log).stdout)["devices"]
    assert device == {name: logged[name] for name in ("name", "platform", "version", "driver")}


@pytest.mark.parametrize("spell", [str, float], ids=["text", "real"])
def test_numbers_in_other_spellings_give_the_same_report(command, overrun_log, spell):
    records = [json.loads(line, parse_int=spell) for line in overrun_log.read_text().splitlines()]
    result = command("report", "-", input="".join(json.dumps(record) + "\n" for record in records))
    assert (result.stdout, result.stderr) == (command("report", overrun_log).stdout, "")


@pytest.mark.parametrize("value", ["1,234", "1.000", "many", -1, 2.5, 1e30, True])
def test_number_that_cannot_be_read_is_named(command, value):
    result = command("report", "-", input=json.dumps({"type": "summary", "run": "r", "pid": 1, "calls": value}) + "\n")
    spelling = json.dumps(value).strip('"')
    assert f"-:1: ignored the field 'calls', since '{spelling}' is not a whole number" in result.stderr


@pytest.mark.parametrize(("options", "failures", "status"), [([], 1, 0), (["--fail-on", "warning"], 2, 66)])
def test_junit_fails_what_counts(command, overrun_log, options, failures, status):
    result = command("report", "--format", "junit", *options, overrun_log)
    suite = ElementTree.fromstring(result.stdout).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), result.returncode) == ("2", str(failures), status)


def test_baseline_fails_on_new_findings_only(clvet, command, overrun, overrun_log):
    without_leak = clvet.run([overrun]).log
    better = command("report", "--format", "json", "--baseline", overrun_log, without_leak)
    assert (better.returncode, ids_in(better)) == (0, [])
    worse = command("report", "--format", "json", "--baseline", without_leak, overrun_log)
    assert (worse.returncode, ids_in(worse)) == (66, ["object-leak"])


def test_generated_suppressions_silence_the_run_and_unused_ones_are_named(
    clvet, command, overrun, overrun_log, tmp_path
):
    known = tmp_path / "known.toml"
    command("report", "--gen-suppressions", "-o", known, overrun_log)
    result = clvet.run([overrun], options=["--suppress", known])
    assert (result.status, result.ids, result.summary.suppressed) == (0, [], 1)
    assert re.findall(r"unused suppression at \S+ \(known: (\w+)", result.stderr) != []
    assert ids_in(command("report", "--format", "json", "--suppress", known, overrun_log)) == []


def test_output_is_private_and_never_replaces_a_log(command, overrun_log, tmp_path):
    log = Path(shutil.copy(overrun_log, tmp_path))
    command("report", log, "-o", tmp_path / "r.html")
    assert stat.S_IMODE((tmp_path / "r.html").stat().st_mode) == 0o600
    assert command("report", log, "-o", log).returncode == 2
    assert log.read_bytes() == overrun_log.read_bytes()


def test_cut_log_from_a_pipe_gives_what_is_readable(command, overrun_log):
    result = command("report", "-", input=overrun_log.read_text()[:-20])
    assert "kernel-out-of-bounds" in result.stdout
    assert "cut off" in result.stderr


def test_gate_does_not_pass_on_an_empty_log(command, tmp_path):
    (tmp_path / "empty").touch()
    assert command("report", tmp_path / "empty").returncode == 0
    assert command("report", "--fail-on", "error", tmp_path / "empty").returncode == 2


def test_hostile_text_stays_text(command, hostile_log):
    assert not re.search("[\x00\x1b\u202e]", command("report", hostile_log).stdout)
    assert json.loads(command("report", "--format", "json", hostile_log).stdout)["findings"][0]["call"].endswith(
        HOSTILE
    )
    junit = ElementTree.fromstring(command("report", "--format", "junit", hostile_log).stdout)
    assert "<script>alert(1)</script>" in junit.find(".//failure").text


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.classes, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.classes.update((dict(attributes).get("class") or "").split())

    def handle_data(self, data):
        self.text += data


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_page_as_a_browser_builds_it(command, hostile_log, tmp_path):
    command("report", hostile_log, "-o", tmp_path / "page.html")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", *offline, "--dump-dom"]
    dom = subprocess.run([*browser, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=300)
    page = Elements(dom.stdout)
    assert not page.tags & {"script", "img", "link"}
    assert "<script>alert(1)</script>" in page.text
    assert "mark" in page.tags
    assert {"overrun", "kernels"} <= page.classes
    assert "4 bytes past the end" in page.text
