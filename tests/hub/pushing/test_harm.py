"""Pushes that would harm a repo's users in ways that its list of files does not show at once."""

import json
import subprocess

import pytest

from hub.pushing.kit import REPO, Loaders, contents, kinds, published, write_bundle, writes
from hub.pushing.test_guard import foreign, hand_written
from hub.pushing.test_real_loading import HAND_WRITTEN
from hubtok import push
from hubtok.errors import SpecError
from hubtok.observing.running.environments import python_for

CROWD = {f"data/{number:04}.txt": "x" for number in range(2100)}
OPTIONAL = 'remote_code = "optional"'


@pytest.fixture
def only_diff_is_real(monkeypatch):
    Loaders().install(monkeypatch.setattr, real_diff=True)


def test_a_tokenizer_past_the_first_thousand_files_is_compared(hub, bundle, loaders):
    hub.seed(REPO, contents(bundle) | CROWD)
    assert kinds(push(write_bundle(bundle, symbols="ACTG")).repos[0]) == [("ids", "--allow-id-changes")]
    assert push(write_bundle(bundle, special='"<s>" = 6')).ok


@pytest.mark.parametrize("listing", [[], [{"type": "file", "path": "README.md", "size": 1, "oid": "0" * 40}]])
def test_a_listing_that_is_empty_or_cut_short_stops_the_push(hub, bundle, loaders, listing):
    hub.seed(REPO, contents(bundle))
    hub.faults += [{"route": "tree", "reply": (200, listing, {})}] * 100
    result = push(write_bundle(bundle, symbols="ACTG"))
    assert (result.exit_code, writes(hub)) == (3, [])
    assert "incomplete" in result.repos[0].reasons[0].message


@pytest.mark.parametrize("reply", [(200, b"", {}), (404, {"error": "gone"}, {}), (403, {"error": "no"}, {})])
def test_a_file_that_cannot_be_read_stops_the_push(hub, bundle, loaders, reply):
    hub.seed(REPO, contents(bundle))
    hub.faults += [{"route": "resolve", "reply": reply}] * 100
    assert (push(write_bundle(bundle, symbols="ACTG")).exit_code, writes(hub)) == (3, [])


def test_a_hand_written_module_is_not_replaced_under_its_name(hub, bundle, loaders):
    config = {"auto_map": {"AutoTokenizer": ["tokenization_dna.Theirs", None]}}
    hub.seed(REPO, foreign(bundle, **config) | {"tokenization_dna.py": "class Theirs: ..."})
    (outcome,) = push(bundle, trust_remote_code=True).repos
    assert kinds(outcome) == [("checkpoints", "--force")]
    assert "`module`" in outcome.reasons[0].message
    assert push(write_bundle(bundle, top='module = "tokenization_dna_v2"'), trust_remote_code=True).ok
    assert published(hub)["tokenization_dna.py"] == b"class Theirs: ..."


@pytest.mark.parametrize("config", [{"image_token": "<pad>"}, {"extra_special_tokens": {"image_token": "<pad>"}}])
def test_a_named_token_is_not_dropped(hub, bundle, loaders, config):
    hub.seed(REPO, hand_written(bundle, **config))
    assert kinds(push(bundle, trust_remote_code=True).repos[0]) == [("dropped", "--force")]
    write_bundle(bundle, config='extra_special_tokens = { image_token = "<pad>" }')
    assert push(bundle, trust_remote_code=True).ok


def test_named_templates_are_pushed(hub, bundle, loaders):
    templates = {"chat_template.jinja": "{{ a }}", "additional_chat_templates/tool_use.jinja": "{{ b }}"}
    hub.seed(REPO, hand_written(bundle) | templates)
    assert ("dropped", "--force") in kinds(push(bundle, trust_remote_code=True).repos[0])
    (bundle / "additional_chat_templates").mkdir()
    assert push(write_bundle(bundle, templates), trust_remote_code=True).ok


@pytest.mark.parametrize("line", ["import tokenization_dna", "from tokenization_dna import DnaTokenizer"])
def test_a_module_that_a_script_imports_stays(hub, bundle, loaders, line):
    hub.seed(REPO, contents(bundle) | {"scripts/generate.py": line})
    assert push(write_bundle(bundle, class_name="GeneTokenizer"), force=True).repos[0].kept == ["tokenization_dna.py"]


@pytest.mark.parametrize("given", ["apache2", "Apache 2.0", "apache"])
def test_a_misspelt_licence_does_not_render(tmp_path, given):
    with pytest.raises(SpecError, match=r'hub\.license: .* Write "apache-2\.0"'):
        write_bundle(tmp_path, hub=f'license = "{given}"')


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_pull_request_creates_no_repo(hub, bundle, loaders, dry_run):
    assert kinds(push(bundle, create_pr=True, dry_run=dry_run).repos[0]) == [("missing", None)]
    assert hub.repo(REPO) is None


def test_a_trusted_publisher_hears_why_not_and_needs_no_preflight(hub, bundle, loaders, monkeypatch):
    monkeypatch.setenv("HF_OIDC_ID_TOKEN", hub.OIDC_ID_TOKEN)
    assert "matches this ref" in push(bundle, trusted_publisher=True).repos[0].reasons[0].message
    hub.seed(REPO, {})
    hub.fail("auth_check", 403)
    assert push(bundle, trusted_publisher=True).ok


def test_optional_code_needs_no_flag_until_it_becomes_required(hub, bundle, loaders):
    hub.seed(REPO, foreign(bundle))
    assert push(write_bundle(bundle, top=OPTIONAL)).ok
    assert kinds(push(write_bundle(bundle)).repos[0]) == [("remote-code", "--require-remote-code")]
    (outcome,) = push(write_bundle(bundle, top='remote_code = "none"')).repos
    assert (outcome.kept, "trust_remote_code" in outcome.snippet) == (["tokenization_dna.py"], False)


@pytest.mark.exhaustive
def test_a_new_special_token_of_ordinary_letters_is_a_change_of_ids(hub, bundle, only_diff_is_real, cli):
    hub.seed(REPO, contents(bundle))
    run = cli("push", write_bundle(bundle, special="CG = 6"))
    assert (run.code, writes(hub)) == (1, [])
    assert "tok('CG', add_special_tokens=False)" in run.out
    assert run.out.rstrip().endswith("add --allow ids.text:own --allow ids.text:foreign")


@pytest.mark.exhaustive
def test_a_new_special_token_that_the_corpus_holds_is_a_change_of_ids(hub, bundle, only_diff_is_real, tmp_path):
    hub.seed(REPO, contents(bundle))
    (tmp_path / "corpus.txt").write_text("AC\nA<s>C\n")
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), corpus=tmp_path / "corpus.txt").repos
    assert [reason.allow for reason in outcome.reasons] == ["ids.text:corpus"]
    assert push(bundle, corpus=tmp_path / "corpus.txt", allow=["ids.text:corpus"]).ok


@pytest.mark.exhaustive
@pytest.mark.parametrize("module", ["tokenization_dna_v2", "tokenization_dna"])
def test_a_checkpoint_saved_on_transformers_4_still_loads_unless_forced(hub, tmp_path, module):
    def on_version_4(code):
        command = [python_for("4.46.3"), "-c", f"from transformers import AutoTokenizer\n{code}"]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)

    code = HAND_WRITTEN.format(spy=str(tmp_path / "spy"))
    code += "\n    def save_vocabulary(self, *args, **kwargs):\n        return ()\n"
    entry = ["tokenization_dna.TheirTokenizer", None]
    config = {"tokenizer_class": "TheirTokenizer", "auto_map": {"AutoTokenizer": entry}}
    hub.seed(REPO, {"tokenization_dna.py": code, "tokenizer_config.json": json.dumps(config)})
    saving = on_version_4(f"AutoTokenizer.from_pretrained('{REPO}', trust_remote_code=True).save_pretrained('tuned')")
    assert (saving.returncode, list((tmp_path / "tuned").glob("*.py"))) == (0, []), saving.stderr

    is_same_name = module == "tokenization_dna"
    bundle = write_bundle(tmp_path / "dna", top=f'module = "{module}"', tail='[encode]\npair = "$A $B:1"')
    (outcome,) = push(bundle, trust_remote_code=True, allow="decoding").repos
    assert kinds(outcome) == [("checkpoints", "--force")] * is_same_name, [each.message for each in outcome.reasons]
    assert push(bundle, trust_remote_code=True, allow="decoding", force=is_same_name).ok
    loading = on_version_4("print(AutoTokenizer.from_pretrained('tuned', trust_remote_code=True).encode('GT'))")
    assert (loading.stdout == "[4, 5]\n") != is_same_name, loading.stderr
