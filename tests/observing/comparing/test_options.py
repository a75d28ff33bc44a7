"""A class that gives the right ids for a plain call, and something else for a call with options."""

import pytest

from inference.adopting.handwritten import dna_files

pytestmark = pytest.mark.slow


def changing_calls(statement):
    """`statement` may change `texts` and `options` before a call."""
    return f"def __call__(self, *texts, **options):\n    {statement}\n    return super().__call__(*texts, **options)"


def changing_encode(statement):
    return changing_calls(statement).replace("__call__", "encode")


def changing_results(statement):
    call = "result = super().__call__(*texts, **options)"
    return f"def __call__(self, *texts, **options):\n    {call}\n    {statement}\n    return result"


def passing(option, condition):
    return changing_calls(f"options |= dict({option}) if {condition} else {{}}")


WRAPS_ONCE = """
def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    if token_ids_1 is None and token_ids_0[-1:] == [2]:
        return token_ids_0
    return super().build_inputs_with_special_tokens(token_ids_0, token_ids_1)
"""
COLLATES_BY_EIGHT = """
def pad(self, rows, *arguments, **options):
    options |= {"pad_to_multiple_of": 8} if isinstance(rows, list) else {}
    return super().pad(rows, *arguments, **options)
"""
SWITCHES_ITS_END = """
def __init__(self, **kwargs):
    super().__init__(**kwargs)
    self.add_eos_token = True

def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    ids = super().build_inputs_with_special_tokens(token_ids_0, token_ids_1)
    return ids if self.add_eos_token else ids[:-1]
"""
GIVES_NUMPY_INTEGERS = """
def _convert_token_to_id(self, token):
    import numpy

    return numpy.int64(super()._convert_token_to_id(token))
"""
STARTS_WITH_SEP = """
def build_inputs_with_special_tokens(self, token_ids_0, token_ids_1=None):
    return [2, *token_ids_0, *(token_ids_1 or ())]
"""
IS_ONE_TEXT = "len(texts) == 1 and isinstance(texts[0], str) and not options"
IS_BATCH = "texts and isinstance(texts[0], list)"
QUIRKS = {
    "no attention on the end": (changing_results(f"if {IS_ONE_TEXT}: result['attention_mask'][-1] = 0"), "ids.masks"),
    "targets are bare": (passing("add_special_tokens=False", "'text_target' in options"), "ids.option"),
    "arrays are padded": (passing("padding=True, pad_to_multiple_of=8", "'return_tensors' in options"), "ids.option"),
    "batches are padded by eight": (passing("pad_to_multiple_of=8", "options.get('padding') is True"), "ids.padded"),
    "padding_side is ignored": (changing_calls("options.pop('padding_side', None)"), "ids.padded"),
    "collating is by eight": (COLLATES_BY_EIGHT, "ids.padded"),
    "the second text is cut": (
        passing("truncation='only_second'", "len(texts) == 2 and 'max_length' in options"),
        "ids.truncated",
    ),
    "the limit is less": (passing("max_length=60", "options == {'truncation': True}"), "ids.truncated"),
    "pairs are never bare": (passing("add_special_tokens=True", "len(texts) == 2"), "ids.pair"),
    "multiples are ignored": (changing_calls("options.pop('pad_to_multiple_of', None)"), "ids.padded"),
    "arrays of a batch are wider": (
        passing("pad_to_multiple_of=8", f"{IS_BATCH} and 'return_tensors' in options"),
        "ids.padded",
    ),
    "a batch is never bare": (passing("add_special_tokens=True", IS_BATCH), "ids.batch"),
    "a batch is never cut": (passing("truncation=False", IS_BATCH), "ids.truncated"),
    "a batch of one is bare": (passing("add_special_tokens=False", f"{IS_BATCH} and len(texts[0]) == 1"), "ids.batch"),
    "a large batch is bare": (passing("add_special_tokens=False", f"{IS_BATCH} and len(texts[0]) > 256"), "ids.batch"),
    "batches of pairs are bare": (passing("add_special_tokens=False", f"{IS_BATCH} and len(texts) == 2"), "ids.pair"),
    "both texts are always cut": (
        passing("truncation=True", "options.get('truncation') == 'only_second'"),
        "ids.truncated",
    ),
    "encode always wraps": (changing_encode("options.pop('add_special_tokens', None)"), "ids.encode"),
    "encode never cuts": (changing_encode("options.pop('max_length', None)"), "ids.encode"),
    "encode drops a second text": (changing_encode("texts = texts[:1]"), "ids.encode"),
    "the longest is not enough": (passing("pad_to_multiple_of=8", "options.get('padding') == 'longest'"), "ids.padded"),
    "a list is taken for a pair": (
        changing_encode("texts = texts[0][:2] if isinstance(texts[0], list) else texts"),
        "api.encode-list",
    ),
    "it wraps once": (WRAPS_ONCE, "ids.wrapped"),
    "its end can be switched off": (SWITCHES_ITS_END, "api.switch"),
}


@pytest.mark.parametrize(("body", "kind"), QUIRKS.values(), ids=QUIRKS)
def test_a_quirk_has_its_kind(differ_on_calls, body, kind):
    config = {"model_max_length": 64}
    kinds = {each.kind for each in differ_on_calls(dna_files(body, config=config), dna_files(config=config)).values()}
    assert kind in kinds
    assert "ids.text" not in kinds


def test_a_difference_on_foreign_text_hides_none_on_its_own(differ_on_calls):
    on_foreign_text = "options.get('padding') == 'max_length' and texts[0] == 'hi'"
    body = passing("pad_to_multiple_of=8", f"{on_foreign_text} or options.get('padding') is True")
    assert {"ids.padded:foreign", "ids.padded:own"} <= set(differ_on_calls(dna_files(body), dna_files()))


def test_positions_are_compared(differ_on_calls):
    def from_(first):
        positions = f"list(range({first}, {first} + len(result['input_ids'])))"
        return dna_files(changing_results(f"if {IS_ONE_TEXT}: result['position_ids'] = {positions}"))

    difference = differ_on_calls(from_(2), from_(0))["ids.masks:own"]
    assert (difference.old, difference.new) == ("[2, 3, 4]", "[0, 1, 2]")


def test_a_class_that_builds_chats_itself_is_compared_on_one(differ):
    config = {"chat_template": "{% for message in messages %}{{ message.content }}{% endfor %}"}
    body = "def apply_chat_template(self, messages, **options):\n    return self.encode(messages[0]['content'])"
    found = differ(dna_files(body, config=config), dna_files(config=config))
    assert found["ids.chat"].changes_input


def test_the_plain_call_is_compared_where_a_bare_one_raises(differ_on_calls):
    body = changing_calls("assert 'add_special_tokens' not in options")
    old = dna_files(f"{body}\n\ndef _prepared(self, text):\n    return text[::-1]")
    assert "ids.wrapped:own" in differ_on_calls(old, dna_files())


def test_ids_may_be_numpy_integers(differ_on_calls):
    found = differ_on_calls(dna_files(GIVES_NUMPY_INTEGERS + STARTS_WITH_SEP), dna_files(STARTS_WITH_SEP))
    assert "old-raises.ids.text:own" not in found
    assert [each.lines() for each in found.values() if each.changes_input] == []


def test_type_ids_of_another_length_than_the_ids_are_no_change_of_input(differ_on_calls):
    config = {"model_input_names": ["input_ids", "token_type_ids", "attention_mask"]}
    body = "def create_token_type_ids_from_sequences(self, first, second=None):\n    return [0] * ({})"
    count = "len(self.build_inputs_with_special_tokens(first, second))"
    found = differ_on_calls(*(dna_files(body.format(length), config=config) for length in (f"{count} + 1", count)))
    assert [each.id for each in found.values() if each.changes_input] == []
    assert "old-raises.ids.types:own" in found
