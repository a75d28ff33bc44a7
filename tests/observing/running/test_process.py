"""Whole runs: what the subprocess is given, and a module that hangs, exits, crashes or prints."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

from hubtok import validate
from hubtok.observing.child.subject import Facts
from hubtok.observing.running.process import Probe, Stopped
from hubtok.observing.validating.runs import Run
from hubtok.observing.validating.target import check_examples
from observing.validating.handwritten import MODULE, hubtok, stock_files, tiny, write

ON_NUL = "def _tokenize(self, text):\n    if text == '\\0':\n        {}\n    return super()._tokenize(text)"


def test_a_sound_folder_passes_with_no_token_no_cache_and_none_of_the_models_code(tmp_path):
    seen = tmp_path / "seen.json"
    spy = f"import json, os\njson.dump([dict(os.environ), os.listdir({{}})], open({str(seen)!r}, 'a'))\n"
    model = {"model_type": "tiny", "vocab_size": 259, "auto_map": {"AutoConfig": "configuration_tiny.TinyConfig"}}
    files = {"config.json": model, "configuration_tiny.py": "raise SystemExit(9)", ".env": "hf_secret"}
    body = "def __init__(self, **kwargs):\n    self.table_file = 'extra.dat'\n    super().__init__(**kwargs)\n"
    body += "    assert 'saved' in self.name_or_path or sorted(os.listdir(self.name_or_path)) == "
    body += "['config.json', 'configuration_tiny.py', 'extra.dat', 'tokenization_tiny.py', 'tokenizer_config.json']"
    files |= {"model.safetensors": "", "extra.dat": "", "notes.dat": ""}
    folder = tiny(tmp_path / "tiny", body, module=spy.format("os.environ['HF_HOME']") + MODULE, files=files)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    secrets = dict.fromkeys(["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "GITHUB_TOKEN", "ANYTHING"], "hf_secret")
    code, out, _ = hubtok("validate", "--junit", tmp_path / "out/junit.xml", cwd=folder, env=secrets)
    assert code == 0, out
    assert len(out.splitlines()) < 25
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "0"
    assert "hf_secret" not in seen.read_text()
    (environment, cache), _ = json.JSONDecoder().raw_decode(seen.read_text())
    assert cache == ["modules"]
    assert not os.path.exists(environment["HF_HOME"])
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_an_exit_and_a_print_are_findings_and_the_other_targets_are_checked(tmp_path):
    loud = tiny(tmp_path / "loud", module="print('{hello')\nraise SystemExit(7)\n" + MODULE)
    code, out, errors = hubtok("validate", tmp_path / "missing", loud, "--json")
    data = json.loads(out)
    findings = {finding["check"]: finding for finding in data["reports"][0]["findings"]}
    assert (code, data["ok"], data["errors"][0]["exit_code"]) == (2, False, 2)
    assert "no such folder" in errors
    assert findings.keys() == {"process.survives", "process.quiet"}
    assert "exit status 7" in findings["process.survives"]["got"]
    assert findings["process.quiet"]["got"] == "'{hello'"
    assert "from_pretrained" in findings["process.quiet"]["input"]


@pytest.mark.slow
def test_after_a_crash_the_remaining_checks_get_a_new_process(tmp_path):
    folder = tiny(tmp_path, ON_NUL.format("os.kill(os.getpid(), 9)"))
    with ExitStack() as stack:
        run = Run(stack, folder, Facts(trust=True), "installed", None, 120)
        run.check(["input.single", "vocab.unknown"])
        column = run.finish()
    (fault,) = column.faults["process.survives"]
    assert fault.call == "tok('\\x00')"
    assert "signal 9" in fault.got
    assert column.skipped["input.single"] == "the process ended"
    assert "vocab.unknown" not in column.skipped


@pytest.mark.slow
def test_a_hang_is_ended_with_all_that_it_started(tmp_path):
    beat = tmp_path / "beat"
    child = f"import time\\nwhile True: open({str(beat)!r}, 'a').write('.'); time.sleep(0.02)"
    hang = f'import subprocess; subprocess.Popen([sys.executable, "-c", "{child}"]).wait()'
    folder = tiny(tmp_path / "tiny", ON_NUL.format(hang))
    with Probe() as probe:
        assert probe.versions
        probe.ask("open", folder=str(folder), facts={"trust": True})
        probe.ask("check", check_id="load.auto")
        probe.send("check", check_id="input.single")
        for _ in range(1200):
            if not beat.exists():
                time.sleep(0.05)
        probe.remaining = 0.2
        with pytest.raises(Stopped) as stop:
            probe.receive()
    assert (stop.value.hung, stop.value.call) == (True, "tok('\\x00')")
    size = beat.stat().st_size
    time.sleep(0.2)
    assert beat.stat().st_size == size


def test_running_out_of_time_is_a_finding_and_never_a_pass(tmp_path):
    report = validate(tiny(tmp_path, module="import time\ntime.sleep(600)\n" + MODULE), timeout=0.5)
    assert [finding.check for finding in report.failures] == ["process.finishes"]
    assert {each.reason for each in report.outcomes if each.check == "input.single"} == {"the time ran out"}


@pytest.mark.slow
def test_check_examples_reports_only_the_wrong_ones(tmp_path):
    (finding,) = check_examples(tiny(tmp_path), [("a", (1, 100, 2)), ("b", (1, 2))])
    assert (finding.check, finding.got, finding.wanted) == ("load.examples", "[1, 101, 2]", "[1, 2]")


@pytest.mark.slow
def test_a_class_of_transformers_is_excused_but_the_repos_own_files_are_not(tmp_path):
    folder = write(tmp_path, stock_files({"chat_template": "{% if %}"}))
    with ExitStack() as stack:
        run = Run(stack, folder, Facts(), "installed", None, 120)
        run.check(["decode.unused", "use.chat"])
        column = run.finish()
    assert column.excused == {"decode.unused"}
    assert [finding.severity for finding in column.findings("use.chat")] == ["error"]


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_command_that_is_killed_leaves_no_process_and_no_folder(tmp_path, how):
    """The tokenizer hangs inside a regex, where no other thread can run. SIGKILL leaves folders behind."""
    started, scratch = tmp_path / "started", tmp_path / "scratch"
    scratch.mkdir()
    hang = f"import re\nopen({str(started)!r}, 'w').write(str(os.getpid()))\nre.match('(a+)+b', 'a' * 99)"
    command = [sys.executable, "-m", "hubtok", "validate", tiny(tmp_path / "tiny", hang)]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not (started.exists() and started.read_text()):
            time.sleep(0.05)
        process.send_signal(how)
    for _ in range(100):
        state = subprocess.run(["ps", "-o", "stat=", "-p", started.read_text()], capture_output=True, text=True).stdout
        if state[:1] in ("", "Z"):
            break
        time.sleep(0.05)
    assert state[:1] in ("", "Z")
    assert how == signal.SIGKILL or list(scratch.iterdir()) == []
