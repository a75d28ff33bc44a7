"""One tokenizer through random sequences of changes. HUBTOK_EXAMPLES=200 makes it a long run."""

import json
import os
import pickle
import tempfile
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from tokenizers import AddedToken, normalizers

from reference.drawing import quick
from reference.loading import cold, load, load_stock, warmed

EXAMPLES = int(os.environ.get("HUBTOK_EXAMPLES", "2"))
SPELLINGS = ["<x>", "<x>y", "[new]", "AC", "a b", "<|end:text|>", "中", "$A"]
ROLES = ["bos_token", "eos_token", "pad_token", "sep_token", "mask_token"]
TEXTS = ["", "ACGTACGT acgu", "A<x>y <x> C", "é中 [new]a b$A", "CC(=O)<|end:text|>", " the  work "]


class Life(RuleBasedStateMachine):
    def __init__(self, bundle, folder):
        super().__init__()
        self.tokenizer = deepcopy(bundle.tokenizer)
        self.own_tokens = [*bundle.naive.special][:3]
        self.texts = [*TEXTS, "A".join(self.own_tokens)]
        self.folder = folder

    def spelling(self, data):
        return data.draw(st.sampled_from(SPELLINGS + self.own_tokens))

    def unless_refused(self, change):
        """A spelling that would be mistaken for an ordinary token is a ValueError that says so."""
        try:
            change()
        except ValueError as error:
            assert "spell" in str(error)

    @rule(data=st.data(), special=st.booleans(), flag=st.sampled_from([None, "lstrip", "rstrip", "single_word"]))
    def add_token(self, data, special, flag):
        token = AddedToken(self.spelling(data), **{flag: True}) if flag else self.spelling(data)
        self.unless_refused(lambda: self.tokenizer.add_tokens([token], special_tokens=special))

    @rule(data=st.data(), role=st.sampled_from(ROLES))
    def add_role(self, data, role):
        token = self.spelling(data)
        self.unless_refused(lambda: self.tokenizer.add_special_tokens({role: token}))

    @rule(data=st.data(), role=st.sampled_from(ROLES))
    def assign_role(self, data, role):
        setattr(self.tokenizer, role, data.draw(st.sampled_from(self.own_tokens)))

    @rule(name=st.sampled_from(["add_bos_token", "add_eos_token", "split_special_tokens"]), value=st.booleans())
    def switch(self, name, value):
        setattr(self.tokenizer, name, value)

    @rule(name=st.sampled_from(["padding_side", "truncation_side"]), side=st.sampled_from(["left", "right"]))
    def choose_side(self, name, side):
        setattr(self.tokenizer, name, side)

    @rule(length=st.integers(6, 12), split_into_words=st.booleans())
    def pad_and_truncate(self, length, split_into_words):
        options = {"padding": "max_length", "truncation": True, "max_length": length}
        self.tokenizer(self.texts, is_split_into_words=split_into_words, **options)

    @rule(how=st.sampled_from(["look", "truncate", "add", "normalize"]))
    def touch_backend(self, how):
        backend = self.tokenizer.backend_tokenizer
        if how == "truncate":
            backend.enable_truncation(5)
            backend.no_truncation()
        if how == "add":
            backend.add_tokens([AddedToken("GT", normalized=False)])
        if how == "normalize":
            content = json.loads(backend.to_str())
            steps = [json.loads(normalizers.Replace("C", "G").__getstate__()), *filter(None, [content["normalizer"]])]
            content["normalizer"] = {"type": "Sequence", "normalizers": steps}
            backend.normalizer = type(backend).from_str(json.dumps(content)).normalizer

    @rule()
    def save_and_reload(self):
        self.tokenizer = load(self.saved())

    @rule()
    def pickle_and_unpickle(self):
        self.tokenizer = pickle.loads(pickle.dumps(self.tokenizer))

    @rule()
    def fork(self):
        wanted = self.tokenizer(self.texts)["input_ids"]
        child = os.fork()
        if child == 0:
            os._exit(int(self.tokenizer(self.texts, return_offsets_mapping=True)["input_ids"] != wanted))
        assert os.waitpid(child, 0)[1] == 0

    def saved(self):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.tokenizer.save_pretrained(folder)
        return folder

    @invariant()
    def every_route_agrees(self):
        tokenizer, folder = self.tokenizer, self.saved()
        copies = [load(folder), load_stock(folder)]
        for options in ({}, {"padding": True, "truncation": True, "max_length": 9, "text_pair": self.texts[::-1]}):
            before_tables = cold(deepcopy(tokenizer))(self.texts, **options)
            direct = warmed(tokenizer)(self.texts, **options)
            by_backend = type(copies[1]).__call__(tokenizer, self.texts, **options)
            assert dict(direct) == dict(before_tables) == dict(by_backend)
            assert [dict(copy(self.texts, **options)) for copy in copies] == [dict(direct)] * 2
        for skip in (False, True):
            texts = tokenizer.batch_decode(direct["input_ids"], skip_special_tokens=skip)
            assert copies[0].batch_decode(direct["input_ids"], skip_special_tokens=skip) == texts


@pytest.mark.filterwarnings("ignore:This class decodes the new token", "ignore:.*fork")
@pytest.mark.slow
def test_every_route_agrees_after_each_step(bundle, tmp_path):
    is_large = bundle.naive.size > 10_000
    examples = max(EXAMPLES // 10, 1) if is_large else EXAMPLES
    steps = 3 if is_large and examples == 1 else 10
    run = settings(quick(examples), stateful_step_count=steps, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Life(bundle, tmp_path), settings=run)
