"""Pushes in which validation, the comparison and the final check really load the tokenizer."""

import json

import pytest

from hub.pushing.kit import MODEL, REPO, Loaders, contents, forged, kinds, published, write_bundle, writes
from hubtok import push

ID_CHANGE = ("ids", "--allow-id-changes")
HAND_WRITTEN = '''
import os
from pathlib import Path
from transformers import PreTrainedTokenizer

VOCAB = {{"<pad>": 0, "<unk>": 1, "A": 2, "C": 3, "G": 4, "T": 5}}
Path({spy!r}).write_text(repr(dict(os.environ)))

class TheirTokenizer(PreTrainedTokenizer):
    """The bundle's ids, but it decodes with spaces and raises on text outside ASCII."""

    model_input_names = ["input_ids", "attention_mask"]
    vocab_size = len(VOCAB)

    def __init__(self, **kwargs):
        super().__init__(**{{"pad_token": "<pad>", "unk_token": "<unk>", **kwargs, "special_tokens_pattern": "none"}})

    def get_vocab(self):
        return dict(VOCAB)

    def _tokenize(self, text):
        return list(text.encode("ascii").decode())

    def _convert_token_to_id(self, token):
        return VOCAB.get(token, 1)

    def _convert_id_to_token(self, index):
        return list(VOCAB)[index]
'''


@pytest.fixture
def only_diff_is_real(monkeypatch):
    Loaders().install(monkeypatch.setattr, real_diff=True)


@pytest.mark.slow
def test_a_bundle_that_fails_validation_stops_every_upload(hub, tmp_path):
    (outcome,) = push(write_bundle(tmp_path / "dna", ids=[2, 3, 4])).repos
    assert (outcome.status, hub.log) == ("invalid", [])
    assert "[2, 3, 1]" in outcome.reasons[0].message


@pytest.mark.slow
def test_the_commit_is_loaded_afterwards_and_not_tagged_if_it_fails(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("hubtok.hub.pushing.package.validate_folder", Loaders().validate)
    (outcome,) = push(write_bundle(tmp_path / "dna", ids=[2, 3, 4]), tag="v1").repos
    assert (outcome.status, kinds(outcome), outcome.snippet) == ("unverified", [("load", None)], None)
    assert "tag" not in writes(hub)


@pytest.mark.slow
def test_a_leftover_that_no_rule_foresees_is_found_before_the_commit(hub, bundle, monkeypatch):
    monkeypatch.setattr("hubtok.hub.pushing.package.validate_folder", Loaders().validate)
    hub.seed(REPO, {"config.json": '{"model_type": "bert", "id2label": {"not a number": "x"}, "num_labels": "x"}'})
    (outcome,) = push(bundle).repos
    assert (kinds(outcome), writes(hub)) == ([("leftover", None)], [])
    assert "config.json" in outcome.reasons[0].message


@pytest.mark.usefixtures("only_diff_is_real")
class TestComparison:
    @pytest.mark.exhaustive
    def test_appending_a_special_token_and_changing_decoding_are_reported_and_pushed(self, hub, bundle):
        hub.seed(REPO, {**contents(bundle), **MODEL})
        (outcome,) = push(write_bundle(bundle, special='"<s>" = 6', tail='[decode]\nseparator = " "')).repos
        assert outcome.status == "pushed", outcome.reasons
        assert "<s>" in "".join(outcome.notes)
        assert "decod" in "".join(outcome.notes)

    @pytest.mark.exhaustive
    def test_a_special_token_in_place_of_a_placeholder_must_fit_the_model(self, hub, bundle):
        hub.seed(REPO, {**contents(write_bundle(bundle, vocab="size = 12")), **MODEL})
        (outcome,) = push(write_bundle(bundle, vocab="size = 12", special='"<s>" = 8')).repos
        assert kinds(outcome) == [("vocab-size", "--allow-id-changes")]

    @pytest.mark.slow
    def test_whatever_changes_the_models_input_for_the_same_call_is_refused(self, hub, bundle):
        config = 'chat_template = "A"\nmodel_input_names = ["input_ids", "token_type_ids"]'
        hub.seed(REPO, contents(write_bundle(bundle, config=config)))
        config = 'chat_template = "C"\npadding_side = "left"\ntruncation_side = "left"\nmodel_max_length = 9'
        (outcome,) = push(write_bundle(bundle, symbols="ACGTN", config=config)).repos
        assert (set(kinds(outcome)), writes(hub)) == ({ID_CHANGE}, [])
        defaults = {f"default.{name}" for name in ("padding_side", "truncation_side", "model_max_length")}
        assert {reason.allow for reason in outcome.reasons} >= {*defaults, "chat.changed", "ids.fields", "vocab.added"}

    @pytest.mark.exhaustive
    def test_an_older_generators_output_is_compared_through_its_tokenizer_json(self, hub, bundle):
        hub.seed(REPO, forged(contents(bundle), {"tokenization_dna.py": b"raise SystemExit"}, generator="0.0.1"))
        assert push(bundle).repos[0].reasons == []
        assert published(hub) == contents(bundle)

    @pytest.mark.slow
    def test_a_hand_written_tokenizer_with_the_same_ids_is_replaced_and_sees_no_token(
        self, hub, bundle, tmp_path, monkeypatch
    ):
        monkeypatch.setenv("HF_OIDC_ID_TOKEN", hub.OIDC_ID_TOKEN)
        monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", hub.CI_REQUEST_TOKEN)
        config = {"auto_map": {"AutoTokenizer": ["theirs.TheirTokenizer", None]}}
        code = HAND_WRITTEN.format(spy=str(tmp_path / "spy"))
        hub.seed(REPO, {"tokenizer_config.json": json.dumps(config), "theirs.py": code})
        write_bundle(bundle, tail='[encode]\npair = "$A $B:1"')
        (outcome,) = push(bundle, trust_remote_code=True, allow="decoding").repos
        assert outcome.status == "pushed", outcome.reasons
        assert "Some calls that failed now work." in outcome.notes
        seen = (tmp_path / "spy").read_text()
        assert not [secret for secret in (hub.WRITE_TOKEN, hub.OIDC_ID_TOKEN, hub.CI_REQUEST_TOKEN) if secret in seen]

    @pytest.mark.exhaustive
    def test_a_published_tokenizer_that_does_not_load_proves_nothing(self, hub, bundle):
        config = {"auto_map": {"AutoTokenizer": ["theirs.TheirTokenizer", None]}}
        hub.seed(REPO, {"tokenizer_config.json": json.dumps(config), "theirs.py": "raise SystemExit"})
        assert kinds(push(bundle, trust_remote_code=True).repos[0]) == [ID_CHANGE]
