"""`hubtok render`: what it writes, and what it refuses to touch."""

import ast
import json
import os
import subprocess
import sys
import tomllib

import pytest
from filelock import FileLock

import hubtok
from hubtok.errors import HubtokError
from hubtok.rendering import folder as command
from hubtok.rendering.lock import read_lock
from reference.contracts import BUNDLES, NAMES
from sources import BYTES, ROOT, cli, copy_of, snapshot, write


def stale(folder):
    return {item.file: item.reason for item in hubtok.render(folder, check=True).stale}


@pytest.mark.parametrize("name", NAMES)
def test_the_sources_alone_give_the_committed_files(name, tmp_path):
    folder = copy_of(name, tmp_path).rename(tmp_path / "another name")
    committed = snapshot(folder)
    for file, entry in read_lock(folder).files.items():
        if entry.role != "source":
            (folder / file).unlink()
    (folder / "hubtok.lock").unlink()
    hubtok.render(folder)
    assert {**snapshot(folder), "hubtok.lock": None} == {**committed, "hubtok.lock": None}


def test_output_does_not_depend_on_the_hash_seed_or_the_locale(tmp_path):
    folders = [copy_of(name, tmp_path) for name in ("rinalmo", "esm2", "dna-6mer")]
    for seed in "12":
        settings = {**os.environ, "PYTHONHASHSEED": seed, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        assert cli("render", "--check", *folders, env=settings).returncode == 0


def test_check_names_each_stale_file_and_writes_nothing(tmp_path):
    folder = copy_of("bet", tmp_path)
    (folder / "hubtok.toml").write_text((folder / "hubtok.toml").read_text("utf-8").replace("1024", "2048"), "utf-8")
    (folder / "README.md").unlink()
    before = snapshot(folder)
    result = cli("render", "--check", folder)
    assert result.returncode == 1
    for name in ("README.md", "tokenizer_config.json", "tokenization_bet.py", "hubtok.lock"):
        assert f"{folder / name}: " in result.stdout
    assert "tokenizer.json" not in result.stdout
    assert snapshot(folder) == before
    report = json.loads(cli("render", "--json", cwd=folder).stdout)
    assert (report["ok"], len(report["bundles"][0]["written"])) == (True, 4)
    assert stale(folder) == {}


def test_an_edited_or_foreign_file_is_overwritten_only_with_force(tmp_path):
    folder = write(tmp_path, BYTES, {"README.md": "The model's own card."})
    with pytest.raises(HubtokError, match=r"README\.md: was not written by hubtok\. To keep it, set card = false"):
        hubtok.render(folder)
    assert set(snapshot(folder)) == {"hubtok.toml", "README.md"}
    hubtok.render(folder, force=True)
    (folder / "tokenization_sample.py").write_text("# mine")
    result = cli("render", folder)
    assert (result.returncode, (folder / "tokenization_sample.py").read_text()) == (1, "# mine")
    assert "was edited since it was rendered" in result.stderr
    assert hubtok.render(folder, force=True).written == ["tokenization_sample.py"]


def test_outputs_that_the_spec_drops_are_removed_unless_edited(tmp_path):
    hubtok.render(write(tmp_path, BYTES + 'export = "vocab.json"\n'))
    (tmp_path / "README.md").write_text("Now the model's card.")
    result = hubtok.render(write(tmp_path, BYTES + "[hub]\ncard = false\n"))
    assert result.removed == ["vocab.json"]
    assert (tmp_path / "README.md").read_text() == "Now the model's card."
    assert "README.md" not in read_lock(tmp_path).files


@pytest.mark.parametrize("failing", [0, 1, 3])
def test_a_failed_render_leaves_the_folder_as_it_was(tmp_path, monkeypatch, failing):
    hubtok.render(write(tmp_path, BYTES))
    write(tmp_path, BYTES.replace("Sample", "Other") + "first_id = 3\n")
    before, calls, replace = snapshot(tmp_path), iter(range(99)), os.replace

    def sometimes(source, target):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", sometimes)
    with pytest.raises(HubtokError, match="No space left"):
        hubtok.render(tmp_path)
    assert snapshot(tmp_path) == before


def test_a_bad_spec_changes_nothing_and_the_other_bundles_are_rendered(tmp_path):
    bad, good = write(tmp_path / "bundles/a", BYTES + "sise = 3\n"), write(tmp_path / "bundles/b", BYTES)
    result = cli("render", cwd=tmp_path)
    assert (result.returncode, list(snapshot(bad)), stale(good)) == (2, ["hubtok.toml"], {})
    assert "Traceback" not in result.stderr


def test_an_output_that_is_a_link_is_replaced_and_not_followed(tmp_path):
    folder, outside = write(tmp_path / "bundle", BYTES), tmp_path / "outside"
    outside.write_text("precious")
    (folder / "tokenizer.json").symlink_to(outside)
    hubtok.render(folder, force=True)
    assert (outside.read_text(), (folder / "tokenizer.json").is_symlink()) == ("precious", False)


def test_the_generator_version_moves_only_with_an_output(tmp_path, monkeypatch):
    hubtok.render(write(tmp_path, BYTES))
    monkeypatch.setattr(command, "__version__", "99.0")
    assert stale(tmp_path) == {}
    assert hubtok.render(write(tmp_path, BYTES + "# a comment\n")).written == ["hubtok.lock"]
    assert read_lock(tmp_path).generator == hubtok.__version__
    hubtok.render(write(tmp_path, BYTES + "first_id = 1\n"))
    assert read_lock(tmp_path).generator == "99.0"


def test_a_broken_lock_is_stale_and_force_writes_a_new_one(tmp_path):
    hubtok.render(write(tmp_path, BYTES))
    (tmp_path / "hubtok.lock").write_text("<<<<<<< HEAD")
    assert list(stale(tmp_path)) == ["hubtok.lock"]
    with pytest.raises(HubtokError, match="line 1: not valid JSON"):
        hubtok.render(tmp_path)
    assert hubtok.render(tmp_path, force=True).written == ["hubtok.lock"]


@pytest.mark.parametrize("name", ["rinalmo", "rwkv7"])
def test_a_windows_checkout_is_fresh(name, tmp_path):
    folder = copy_of(name, tmp_path)
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert stale(folder) == {}


@pytest.mark.parametrize("arguments", [["--help"], ["render", "--check", BUNDLES / "bet"], ["audit", BUNDLES / "esm2"]])
def test_transformers_is_not_imported(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "hubtok", *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, "typer" in imported, "transformers" in imported) == (0, True, False)


@pytest.mark.parametrize("name", NAMES)
def test_a_module_holds_nothing_to_distrust(name):
    tree = ast.parse(next((BUNDLES / name).glob("tokenization_*.py")).read_text("utf-8"), feature_version=(3, 9))
    nodes = list(ast.walk(tree))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    harmless = "__future__ array collections.abc copy hashlib itertools json operator os pathlib re threading typing"
    harmless += " bisect collections contextlib heapq logging shutil unicodedata warnings zlib"
    assert imported <= {*harmless.split(), "numpy", "tokenizers", "transformers", "transformers.utils"}
    assert not {node.id for node in nodes if isinstance(node, ast.Name)} & {"eval", "exec", "compile", "__import__"}
    of_os = {node.attr for node in nodes if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "os"}
    assert of_os <= {"getpid", "path", "PathLike"}


def test_no_template_names_a_bundle():
    text = " ".join(path.read_text("utf-8").lower() for path in (ROOT / "templates").rglob("*.jinja"))
    words = set("".join(char if char.isalnum() else " " for char in text).split())
    assert not words & {*NAMES, "rwkv", "evo", "esm"}


def test_the_wheel_lists_every_source_of_every_bundle():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    included = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    locks = {name: read_lock(BUNDLES / name).files for name in NAMES}
    sources = {f"bundles/{n}/{file}" for n in NAMES for file, entry in locks[n].items() if entry.role == "source"}
    assert set(included) == {"templates", *sources}


def test_what_a_killed_render_left_is_removed_by_the_next_and_a_living_ones_is_not(tmp_path):
    folder = write(tmp_path / "bundle", BYTES)
    hubtok.render(folder)
    before = snapshot(folder)
    dies = "import os, sys, hubtok; os.replace = lambda *paths: os._exit(9); hubtok.render(sys.argv[1])"
    (folder / "README.md").unlink()
    assert subprocess.run([sys.executable, "-c", dies, folder]).returncode == 9
    (left,) = folder.glob(".hubtok-*")
    with FileLock(left / "in-use"):
        hubtok.render(folder)
    assert left.is_dir()
    hubtok.render(folder)
    assert snapshot(folder) == before
