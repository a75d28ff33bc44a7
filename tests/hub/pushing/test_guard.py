"""The refusals that protect a repo's users. test_real_loading.py has those that turn on what `diff` finds."""

import json

import pytest

from hub.pushing.kit import EXTRAS, MODEL, REPO, contents, forged, kinds, published, write_bundle, writes
from hubtok import push

pytestmark = pytest.mark.usefixtures("loaders")
ID_CHANGE = ("ids", "--allow-id-changes")
HAND_WRITTEN = ("hand-written", "--trust-remote-code")
MODULE = "tokenization_dna.py"


def foreign(bundle, **config):
    """A tokenizer with the bundle's ids that hubtok did not publish."""
    return {"tokenizer.json": (bundle / "tokenizer.json").read_bytes(), "tokenizer_config.json": json.dumps(config)}


def hand_written(bundle, **config):
    auto_map = {"AutoTokenizer": ["theirs.TheirTokenizer", None], **config.pop("auto_map", {})}
    return {**foreign(bundle, auto_map=auto_map, **config), "theirs.py": "class TheirTokenizer: ..."}


def code_in(files):
    return [name for name in files if name.endswith(".py")]


def test_an_id_change_needs_its_own_flag(hub, bundle):
    hub.seed(REPO, contents(bundle))
    write_bundle(bundle, symbols="ACTG")
    result = push(bundle, force=True, require_remote_code=True, trust_remote_code=True)
    assert (result.exit_code, kinds(result.repos[0]), writes(hub)) == (1, [ID_CHANGE], [])
    (outcome,) = push(bundle, allow_id_changes=True).repos
    assert outcome.notes[0].startswith("Allowed by --allow-id-changes")
    assert published(hub) == contents(bundle)


@pytest.mark.parametrize(
    ("config", "fits"),
    [
        ({"vocab_size": 7}, True),
        ({"vocab_size": 6}, False),
        ({"vocab_size": 6.0}, False),
        ({"vocab_size": "6"}, False),
        ({"vocab_size": None}, True),
        ({"text_config": {"vocab_size": 6}}, False),
        ({}, True),
    ],
)
def test_appended_special_tokens_must_fit_the_model(hub, bundle, config, fits):
    hub.seed(REPO, {**contents(bundle), "config.json": json.dumps(config)})
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6')).repos
    assert kinds(outcome) == ([] if fits else [("vocab-size", "--allow-id-changes")])


def test_a_first_tokenizer_must_fit_the_model(hub, bundle):
    hub.seed(REPO, {"config.json": '{"vocab_size": 5}'})
    assert "ids up to 5" in push(bundle).repos[0].reasons[0].message


def test_ids_that_were_past_the_model_already_are_not_held_against_a_push(hub, bundle):
    hub.seed(REPO, {**contents(bundle), "config.json": '{"vocab_size": 5}'})
    assert push(write_bundle(bundle, vocab='export = "vocab.json"')).ok


def test_hand_written_code_is_run_only_with_trust(hub, bundle, loaders):
    hub.seed(REPO, hand_written(bundle))
    assert kinds(push(bundle, force=True).repos[0]) == [HAND_WRITTEN]
    assert "not compared" in push(bundle, allow_id_changes=True, dry_run=True).repos[0].notes[0]
    assert not loaders.compared
    assert push(bundle, trust_remote_code=True).ok
    assert code_in(loaders.compared[0]) == ["theirs.py"]
    assert {name for files in loaders.loaded for name in code_in(files)} == {MODULE}


def test_a_rewritten_lock_does_not_make_code_trusted(hub, bundle, loaders):
    hub.seed(REPO, forged(contents(bundle), {MODULE: b"import os"}))
    assert kinds(push(bundle).repos[0]) == [HAND_WRITTEN]
    assert not loaders.compared


def test_a_config_that_points_past_the_generated_module_is_not_trusted(hub, bundle):
    changes = {name: data if isinstance(data, bytes) else data.encode() for name, data in hand_written(bundle).items()}
    hub.seed(REPO, forged(contents(bundle), changes))
    assert kinds(push(bundle).repos[0]) == [HAND_WRITTEN]


def test_the_module_of_another_generator_version_is_not_run(hub, bundle, loaders):
    hub.seed(REPO, forged(contents(bundle), {MODULE: b"import os"}, generator="0.0.1"))
    assert push(bundle).ok
    assert not code_in(loaders.compared[0])
    assert "auto_map" not in json.loads(loaders.compared[0]["tokenizer_config.json"])


@pytest.mark.parametrize(("extras", "expected"), [(EXTRAS, []), (EXTRAS.replace("2", "3"), [HAND_WRITTEN])])
def test_published_extras_are_trusted_only_if_they_are_the_bundles(hub, bundle, extras, expected):
    hub.seed(REPO, contents(write_bundle(bundle, {"extras.py": extras}, top='extras = "extras.py"')))
    write_bundle(bundle, {"extras.py": EXTRAS}, top='extras = "extras.py"', class_name="GeneTokenizer")
    assert kinds(push(bundle).repos[0]) == expected


def test_the_models_code_is_never_loaded(hub, bundle, loaders):
    config = json.dumps({"auto_map": {"AutoConfig": "net.Config"}, "vocab_size": 8})
    hub.seed(REPO, {**contents(bundle), "config.json": config, "net.py": "import torch"})
    assert push(write_bundle(bundle, special='"<s>" = 6')).ok
    for files in (*loaders.compared, *loaders.loaded):
        assert (code_in(files), json.loads(files["config.json"])) == ([MODULE], {"vocab_size": 8})
    assert (len(loaders.compared), len(loaders.loaded)) == (1, 2)


def test_a_published_config_that_cannot_be_read_proves_nothing(hub, bundle):
    hub.seed(REPO, {**foreign(bundle), "tokenizer_config.json": "{"})
    assert kinds(push(bundle, require_remote_code=True).repos[0]) == [ID_CHANGE]


def test_adding_auto_map_needs_require_remote_code(hub, bundle):
    hub.seed(REPO, {**MODEL, **foreign(bundle)})
    assert kinds(push(bundle, force=True).repos[0]) == [("remote-code", "--require-remote-code")]
    assert push(bundle, require_remote_code=True).ok


@pytest.mark.parametrize(
    ("config", "in_spec"),
    [
        ({"chat_template": "{{ x }}"}, 'chat_template = "{{ x }}"'),
        ({"processor_class": "DnaProcessor"}, 'processor_class = "DnaProcessor"'),
        ({"auto_map": {"AutoProcessor": "p.P"}}, 'auto_map = {AutoProcessor = "p.P"}'),
    ],
)
def test_dropping_a_published_setting_needs_force(hub, bundle, config, in_spec):
    hub.seed(REPO, hand_written(bundle, **config))
    assert kinds(push(bundle, allow_id_changes=True).repos[0]) == [("dropped", "--force")]
    assert push(bundle, allow_id_changes=True, force=True, dry_run=True).ok
    assert push(write_bundle(bundle, config=in_spec), allow_id_changes=True).ok


def test_dropping_one_of_several_chat_templates_needs_force(hub, bundle):
    templates = [{"name": name, "template": "{{ x }}"} for name in ("default", "tool_use")]
    hub.seed(REPO, hand_written(bundle, chat_template=templates))
    (outcome,) = push(write_bundle(bundle, config='chat_template = "{{ x }}"'), trust_remote_code=True).repos
    assert [reason.message for reason in outcome.reasons] == [
        "The published chat template 'tool_use' would be dropped. Save it as additional_chat_templates/tool_use.jinja."
    ]


def test_dropping_the_bundles_own_chat_template_needs_force(hub, bundle):
    hub.seed(REPO, contents(write_bundle(bundle, {"chat_template.jinja": "{{ x }}"})))
    (bundle / "chat_template.jinja").unlink()
    assert kinds(push(write_bundle(bundle)).repos[0]) == [("dropped", "--force")]
    assert push(bundle, force=True).repos[0].deleted == ["chat_template.jinja"]


@pytest.mark.parametrize("name", ["tokenizer_config.json", "hubtok.toml"])
def test_overwriting_a_file_edited_on_the_hub_needs_force(hub, bundle, name):
    hub.seed(REPO, {**contents(bundle), name: contents(bundle)[name] + b"\n"})
    (outcome,) = push(bundle).repos
    assert kinds(outcome) == [("overwrite", "--force")]
    assert name in outcome.reasons[0].message
    assert push(bundle, force=True).ok
    assert published(hub) == contents(bundle)


@pytest.mark.parametrize("name", ["extras.py", "hubtok.lock"])
def test_overwriting_a_strangers_file_needs_force(hub, bundle, name):
    hub.seed(REPO, {name: "theirs"})
    write_bundle(bundle, {"extras.py": EXTRAS}, top='extras = "extras.py"')
    assert kinds(push(bundle).repos[0]) == [("overwrite", "--force")]


@pytest.mark.parametrize("name", ["chat_template.jinja", "additional_chat_templates/tools.jinja", "config.json"])
def test_a_leftover_that_changes_the_tokenizer_stops_the_push_whatever_the_flags(hub, bundle, name):
    hub.seed(REPO, {name: "{{ x }}"})
    (outcome,) = push(bundle, force=True, allow_id_changes=True).repos
    assert (kinds(outcome), writes(hub)) == ([("leftover", None)], [])
    assert name in outcome.reasons[0].message


def test_a_leftover_template_that_equals_the_bundles_is_harmless(hub, bundle):
    hub.seed(REPO, {"chat_template.jinja": "{{ x }}"})
    assert push(write_bundle(bundle, config='chat_template = "{{ x }}"')).ok


@pytest.mark.parametrize("kind", ["ids", "vocab-size", "remote-code", "dropped", "checkpoints", "overwrite"])
def test_allow_waives_the_refusal_of_its_kind_and_no_other(hub, bundle, kind):
    others = {"config.json": '{"vocab_size": 6}', MODULE: "theirs", "hubtok.toml": "theirs"}
    hub.seed(REPO, foreign(bundle, processor_class="P") | others)
    write_bundle(bundle, symbols="ACTGN")
    every_kind = {"ids", "vocab-size", "remote-code", "dropped", "checkpoints", "overwrite"}
    (outcome,) = push(bundle, allow=kind.upper()).repos
    assert {reason.kind for reason in outcome.reasons} == every_kind - {kind}
    assert f"Allowed by --allow {kind}" in "".join(outcome.notes)
    assert push(bundle, allow=[kind, *(reason.allow for reason in outcome.reasons)]).ok


def test_only_a_waiver_that_names_hand_written_code_skips_the_comparison(hub, bundle):
    hub.seed(REPO, hand_written(bundle))
    (reason,) = push(bundle, allow="ids").repos[0].reasons
    assert (reason.kind, reason.narrowest_flag) == ("hand-written", "--trust-remote-code")
    assert "not compared" in push(bundle, allow="hand-written").repos[0].notes[0]


@pytest.mark.parametrize(("word", "hint"), [("checkpoint", "mean checkpoints"), ("leftover", "no difference")])
def test_allow_refuses_what_cannot_be_waived(hub, bundle, cli, word, hint):
    run = cli("push", bundle, "--allow", word)
    assert (run.code, hub.log) == (2, [])
    assert hint in run.err


def test_code_in_another_repo_is_named_and_then_followed(hub, bundle, loaders):
    hub.seed("org/base", {"theirs.py": "class TheirTokenizer: ..."})
    hub.seed(REPO, foreign(bundle, auto_map={"AutoTokenizer": ["org/base--theirs.TheirTokenizer", None]}))
    assert "is code from org/base" in push(bundle).repos[0].reasons[0].message
    assert push(bundle, trust_remote_code=True).ok
    (compared,) = loaders.compared
    assert code_in(compared) == ["theirs.py"]
    assert json.loads(compared["tokenizer_config.json"])["auto_map"]["AutoTokenizer"][0] == "theirs.TheirTokenizer"


def test_one_refusal_lists_every_reason(hub, bundle, cli):
    hub.seed(REPO, {**foreign(bundle, processor_class="[bold]P\x1b[0m"), "chat_template.jinja": "{{ x }}"})
    write_bundle(bundle, symbols="ACTG")
    (outcome,) = push(bundle, private=True).repos
    assert {kind for kind, _ in kinds(outcome)} == {"ids", "remote-code", "dropped", "leftover", "private"}
    run = cli("push", bundle, "--private")
    assert run.code == 1
    assert all(reason.message.split("\n")[0] in run.out for reason in outcome.reasons)
    assert all(
        text in run.out for text in ("--allow vocab.moved", "--allow remote-code", "--allow dropped", "[bold]P\\x1b")
    )
    assert not writes(hub)


def test_code_that_only_the_models_config_names_is_not_the_tokenizer_beside_a_named_class(hub, bundle, loaders):
    model = {"config.json": json.dumps({"auto_map": {"AutoTokenizer": ["theirs.TheirTokenizer", None]}})}
    hub.seed(REPO, foreign(bundle, tokenizer_class="PreTrainedTokenizerFast") | model | {"theirs.py": "..."})
    assert kinds(push(bundle).repos[0]) == [("remote-code", "--require-remote-code")]
    assert "auto_map" not in json.loads(loaders.compared[0]["tokenizer_config.json"])


def test_a_bundle_without_code_is_refused_beside_mistrals_file(hub, bundle):
    hub.seed(REPO, foreign(bundle) | {"config.json": '{"model_type": "mistral"}', "tekken.json": "{}"})
    assert kinds(push(write_bundle(bundle, top='remote_code = "none"')).repos[0]) == [("model-type", None)]


@pytest.mark.slow
def test_code_beside_the_name_of_a_class_of_transformers_loads_without_the_flag(hub, bundle):
    hub.seed(REPO, hand_written(bundle, tokenizer_class="BertTokenizerFast", unk_token="<unk>"))
    assert kinds(push(bundle, trust_remote_code=True).repos[0]) == [("remote-code", "--require-remote-code")]
