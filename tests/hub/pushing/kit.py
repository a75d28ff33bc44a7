"""Small bundles, and ways to run and observe a push."""

import hashlib
import json
import sys
from types import SimpleNamespace

from hubtok import cli, render
from hubtok.hub.pushing.ids import Compared
from hubtok.observing.comparing.differences import Diff, Difference

REPO = "org/dna"
SPEC = """\
format = 1
class_name = "{class_name}"
{top}

[vocab]
family = "alphabet"
symbols = "{symbols}"
first_id = 2
{vocab}

[special_tokens]
"<pad>" = 0
"<unk>" = 1
{special}

[config]
pad_token = "<pad>"
unk_token = "<unk>"
{config}

[hub]
repo_id = "{repo_id}"
{hub}

[[examples]]
text = "{text}"
ids = {ids}

{tail}
"""
DEFAULTS = {"class_name": "DnaTokenizer", "symbols": "ACGT", "repo_id": REPO, "text": "AC?", "ids": [2, 3, 1]}
EXTRAS = '''\
class Extras:
    """What is peculiar to the model."""

    def strands(self) -> int:
        return 2
'''
MODEL = {"config.json": '{"vocab_size": 8}', "model.safetensors": b"weights", "README.md": "# The model's card\n"}
WRITES = ("create_repo", "branch", "preupload", "lfs_batch", "lfs_object", "commit", "tag")


def write_bundle(folder, files=None, **parts):
    """Render a DNA tokenizer in `folder`. `parts` fill the slots of SPEC; `files` are further sources."""
    folder.mkdir(parents=True, exist_ok=True)
    slots = dict.fromkeys(("top", "vocab", "special", "config", "hub", "tail"), "")
    for name, text in {"hubtok.toml": SPEC.format(**{**slots, **DEFAULTS, **parts}), **(files or {})}.items():
        (folder / name).write_bytes(text.encode())
    render(folder, force=True)
    return folder


def contents(folder):
    """The lock and the files that it lists."""
    names = [*json.loads((folder / "hubtok.lock").read_bytes())["files"], "hubtok.lock"]
    return {name: (folder / name).read_bytes() for name in names}


def write_files(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def forged(files, changes, **lock_keys):
    """`files` with `changes`, and a lock rewritten to agree with them."""
    lock = {**json.loads(files["hubtok.lock"]), **lock_keys}
    for name, data in changes.items():
        lock["files"].setdefault(name, {"role": "output"})["sha256"] = hashlib.sha256(data).hexdigest()
    return {**files, **changes, "hubtok.lock": json.dumps(lock).encode()}


def published(hub, repo_id=REPO, revision="main"):
    return {name: data for name, data in hub.files(repo_id, revision).items() if name != ".gitattributes"}


def writes(hub):
    return [request.route for request in hub.log if request.route in WRITES]


def own_commits(hub, repo_id=REPO):
    """The commits that pushes made, on any ref."""
    return [commit for commit in hub.repo(repo_id).commits.values() if commit.title not in ("seed", "initial commit")]


def kinds(outcome):
    return [(reason.kind, reason.flag) for reason in outcome.reasons]


def run_cli(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["hubtok", *map(str, arguments)])
    capsys.readouterr()
    try:
        cli.main()
    except SystemExit as stop:
        return SimpleNamespace(code=stop.code, **capsys.readouterr()._asdict())
    raise AssertionError("the CLI returned without an exit code")


class Loaders:
    """Stand-ins for the steps that start a process with transformers. They record the files they were given.

    They are for tests of the plan and the Hub. test_real_loading.py and test_whole_repo.py run each for real.
    """

    def __init__(self):
        self.validated, self.compared, self.loaded = [], [], []

    def install(self, patch, *, real_diff=False):
        patch("hubtok.hub.pushing.package.validate_folder", self.validate)
        patch("hubtok.hub.pushing.loading.check_examples", self.check_examples)
        if not real_diff:
            patch("hubtok.hub.pushing.ids.run_both", self.diff)
            patch("hubtok.hub.pushing.guard.refusals", lambda *arguments, **options: [])
        return self

    def validate(self, folder):
        self.validated.append(read_files(folder))
        return SimpleNamespace(ok=True)

    def check_examples(self, folder, examples):
        self.loaded.append(read_files(folder))
        return []

    def diff(self, old_target, new_target, *others):
        """Finds the tokens of the old tokenizer.json that have another id in the new one."""
        old, new = old_target.folder, new_target.folder
        self.compared.append(read_files(old))
        before, now = (json.loads((side / "tokenizer.json").read_bytes())["model"]["vocab"] for side in (old, new))
        moved = [token for token in before if before[token] != now.get(token)]
        found = [Difference("vocab.moved", "ids", "moved", 1, token, "", "") for token in moved[:1]]
        return Compared(Diff(str(old), str(new), tuple(found)))


def read_files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
