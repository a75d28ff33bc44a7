"""Tokenizers that are each broken in one way, with the check that must catch it and what that check must say."""

import textwrap

from observing.validating.handwritten import FAST_MODULE, ROLES, STOCK, VOCAB, backend, stock_files, tiny_files


def on_call(change):
    """A tokenizer whose calls end with `change`, which sees text, text_pair, kwargs and out."""
    start = "def __call__(self, text, text_pair=None, **kwargs):\n    out = super().__call__(text, text_pair, **kwargs)"
    return tiny_files(f"{start}\n{textwrap.indent(textwrap.dedent(change).strip(), '    ')}\n    return out")


def without(argument):
    call = "return super().__call__(*args, **kwargs)"
    return tiny_files(f"def __call__(self, *args, **kwargs):\n    kwargs.pop({argument!r}, None)\n    {call}")


def method(signature, *lines, **options):
    return tiny_files("\n    ".join([f"def {signature}:", *lines]), **options)


def fast(body):
    return tiny_files(body, module=FAST_MODULE, config=ROLES, files={"tokenizer.json": backend()})


TOKENIZE, TO_STRING = "_tokenize(self, text, **kwargs)", "convert_tokens_to_string(self, tokens)"
INIT, SUPER = "__init__(self, **kwargs)", "super().__init__(**kwargs)"
TABLE = "make_table(self)"
CHAT = "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
MARKED_CHAT = "{{ messages[0].content }}|{% generation %}{{ messages[1].content }}{% endgeneration %}|"
SWAPPED = VOCAB | {"<0x61>": VOCAB["<0x62>"], "<0x62>": VOCAB["<0x61>"]}

# A case is the check, the tokenizer's files, a part of the message, and a part of the input that is shown.
ERRORS = [
    ("decode.own-special", method("tokenize(self, text, **kwargs)", "return self._tokenize(text)"), "spelled out", "<"),
    (
        "vocab.added",
        method(
            "_decode(self, token_ids, skip_special_tokens=False, **kwargs)",
            "return super()._decode([n for n in token_ids if n > 2 or not skip_special_tokens], **kwargs)",
        ),
        "survives skip_special_tokens",
        "<new_c>",
    ),
    ("vocab.roles", method(INIT, "super().__init__(pad_token='<pad>', **kwargs)"), "from_pretrained raises", "pad_t"),
    (
        "vocab.roles",
        tiny_files(
            f"""
            def {INIT}:
                {SUPER}
                self.is_ready = True

            def __setattr__(self, name, value):
                assert name != "pad_token" or "is_ready" not in vars(self)
                super().__setattr__(name, value)
            """
        ),
        "assigning a role raises",
        "tok.pad_token =",
    ),
    (
        "use.chat",
        stock_files(
            {"chat_template": [{"name": "default", "template": CHAT}, {"name": "rag", "template": "{{ 1/0 }}"}]}
        ),
        "'rag' raises",
        "chat_template='rag'",
    ),
    (
        "use.chat",
        stock_files({"chat_template": CHAT, "split_special_tokens": True}),
        "plain text of the </s>",
        "apply_chat",
    ),
    (
        "agree.stock",
        tiny_files(config=STOCK, files={"tokenizer.json": backend(SWAPPED)}),
        "other ids without trust_remote_code",
        "tok('a')",
    ),
    ("load.auto", method(INIT, "raise KeyError('vocab')"), "loading raises", "from_pretrained"),
    ("load.auto", tiny_files(config={"encode": 1}), "loading raises", "from_pretrained"),
    (
        "input.single",
        method(TOKENIZE, "return super()._tokenize(text.encode('ascii').decode())"),
        "text outside ASCII raises",
        "tok('é')",
    ),
    (
        "input.single",
        method(TOKENIZE, "assert 'z' not in text", "return super()._tokenize(text)"),
        "plain text raises",
        "tok('z')",
    ),
    ("input.single", on_call("assert '\\0' not in text"), "NUL", "tok('\\x00')"),
    ("input.single", on_call("assert text == text.strip(' ')"), "space at the edge", "tok(' ')"),
    ("input.single", on_call("out['attention_mask'].pop()"), "differ in length", "tok('a')"),
    ("input.single", on_call("out['input_ids'][0] = None"), "not a list of integers", "tok('a')"),
    ("input.single", method(TOKENIZE, "return []"), "no text gives any token", "tok('a'"),
    ("input.empty", on_call("text[0]"), "an empty text raises", "tok('')"),
    ("input.batch", on_call("text.encode()"), "a batch raises", "tok(['Th'])"),
    (
        "input.pair",
        method("__call__(self, text, text_pair=None, **kwargs)", "return super().__call__(text, **kwargs)"),
        "not its two texts",
        "tok('Th', ",
    ),
    ("input.words", on_call("assert not kwargs.get('is_split_into_words')"), "pre-split words raises", "['Th', 'e']"),
    ("pad.sides", without("padding_side"), "padding_side is ignored", "padding_side='left'"),
    ("pad.sides", without("pad_to_multiple_of"), "padded wrongly", "pad_to_multiple_of=7"),
    (
        "truncate.sides",
        on_call("self.truncation_side = 'right'"),
        "changes truncation_side",
        "truncation_side = 'left'",
    ),
    (
        "truncate.sides",
        on_call("if isinstance(text, list): out = super().__call__(text)"),
        "truncated wrongly",
        "max_length=6",
    ),
    (
        "truncate.sides",
        method("truncate_sequences(self, ids, pair_ids=None, **kwargs)", "return ids, pair_ids, []"),
        "truncation on the right is wrong",
        "max_length=6",
    ),
    ("truncate.overflow", without("stride"), "not what was cut off", "stride=1"),
    ("truncate.overflow", without("return_overflowing_tokens"), "missing", "return_overflowing_tokens=True"),
    ("output.tensors", without("return_tensors"), "not an array", "return_tensors='np'"),
    (
        "output.masks",
        method("get_special_tokens_mask(self, ids, *args, **kwargs)", "return [0] * (len(ids) + 2)"),
        "special_tokens_mask is wrong",
        "return_special_tokens_mask=True",
    ),
    ("output.masks", on_call("out['attention_mask'] = [1] * len(out['input_ids'])"), "attention_mask", "padding="),
    (
        "output.type-ids",
        method("create_token_type_ids_from_sequences(self, ids, pair=None)", "return [0] * (len(ids) + 2)"),
        "differ in length",
        "tok('Th', 'Th'",
    ),
    (
        "output.offsets",
        on_call("out['offset_mapping'] = [(at, at + 1) for at in range(len(out['input_ids']))]"),
        "outside the text",
        "tok('é'",
    ),
    (
        "output.offsets",
        on_call("out['offset_mapping'] = [(at // 4, at // 4) for at in range(len(out['input_ids']))]"),
        "do not follow the text",
        "tok(",
    ),
    (
        "output.offsets",
        fast(
            """
            def __call__(self, text, **kwargs):
                out = super().__call__(text, **kwargs)
                out._encodings = super().__call__(text, add_special_tokens=False).encodings
                return out
            """
        ),
        "under left truncation",
        "truncation_side = 'left'",
    ),
    (
        "agree.methods",
        method("encode(self, text, **kwargs)", "return super().encode(text.lower(), **kwargs)"),
        "encode gives other ids",
        "tok.encode('A')",
    ),
    (
        "agree.methods",
        fast("def tokenize(self, text, **kwargs):\n    return [f'<0x{ord(char) % 256:02X}>' for char in text]"),
        "tokenize gives other ids",
        "tok.tokenize('é')",
    ),
    (
        "agree.batch",
        on_call("if isinstance(text, list): out = super().__call__([each.strip() for each in text], **kwargs)"),
        "differs from single calls",
        "tok([' '])",
    ),
    ("agree.json", fast("def __init__(self, **kwargs):\n    super().__init__(**kwargs)"), "other ids", "tok('a')"),
    ("agree.json", tiny_files(files={"tokenizer.json": backend(SWAPPED)}), "other ids than its", "tok('a')"),
    (
        "decode.round-trip",
        method(TO_STRING, "return self.to_bytes(tokens).decode('latin-1')"),
        "another text",
        "tok.encode('é'",
    ),
    (
        "decode.round-trip",
        method(TO_STRING, "return super().convert_tokens_to_string(tokens).strip()"),
        "another text",
        "tok.encode(' '",
    ),
    (
        "decode.round-trip",
        tiny_files(
            """
            def _tokenize(self, text):
                return [token if token != "<0x20>" else "<pad>" for token in super()._tokenize(text)]
            def convert_tokens_to_string(self, tokens):
                return " ".join(super().convert_tokens_to_string(tokens))
            """,
            config={"unk_token": "<pad>"},
        ),
        "encode as the unknown token",
        "tok.encode('hi'",
    ),
    ("decode.partial", method(TO_STRING, "return self.to_bytes(tokens).decode()"), "half a character", "([198])"),
    (
        "decode.unused",
        method("_convert_id_to_token(self, index)", "return self.spellings.get(index, '<0x00>')"),
        "past the vocabulary decodes to text",
        "266",
    ),
    ("decode.unused", method("_convert_id_to_token(self, index)", "return self.spellings[index]"), "raises", "266"),
    (
        "decode.special",
        method("decode(self, ids, **kwargs)", "return super().decode(ids)"),
        "leaves a trace",
        "skip_special_tokens=True",
    ),
    ("vocab.one-to-one", method(TABLE, "return {**super().make_table(), 'twin': 7}"), "share an id", "get_vocab"),
    ("vocab.one-to-one", method(TABLE, "return {**super().make_table(), b'x': 259}"), "not strings", "get_vocab"),
    (
        "vocab.one-to-one",
        method("_convert_token_to_id(self, token)", "return 9 if token == '<0x00>' else self.table.get(token)"),
        "disagrees with get_vocab",
        "tok.convert_tokens_to_ids('<0x00>')",
    ),
    (
        "vocab.one-to-one",
        method("get_vocab(self)", "return dict(self.table)", config={"mask_token": "<mask>"}),
        "lacks an added token",
        "'<mask>'",
    ),
    ("vocab.range", method(TABLE, "return {**super().make_table(), '<pad>': -1}"), "negative", "pad_token_id"),
    ("vocab.range", method(TABLE, "return {**super().make_table(), 'far': 900}"), "past len(tok)", "'far'"),
    (
        "vocab.range",
        stock_files({"added_tokens_decoder": {"300": {"content": "<far>", "special": True}}}),
        "does not get the id that the files give it",
        "'<far>'",
    ),
    ("vocab.fits-model", tiny_files(files={"config.json": {"vocab_size": 258}}), "embedding", "'<0xFF>'"),
    (
        "vocab.unknown",
        method("_convert_token_to_id(self, token)", "return self.table.get(token, 3)"),
        "the id of a real one",
        "<no such token>",
    ),
    ("vocab.added", method("get_vocab(self)", "return dict(self.table)"), "do not get fresh ids", "add_tokens"),
    ("vocab.added", method("tokenize(self, text, **kwargs)", "return self._tokenize(text)"), "not found", "<new_a>"),
    (
        "save.reload",
        method(INIT, "super().__init__(model_max_length=64, **kwargs)"),
        "saving and reloading raises",
        "from_pretrained(saved",
    ),
    (
        "save.reload",
        method("__init__(self, saves=0, **kwargs)", "assert saves < 2", "super().__init__(saves=saves + 1, **kwargs)"),
        "a second time raises",
        "from_pretrained(saved",
    ),
    (
        "save.reload",
        tiny_files(
            """
            def __init__(self, upper=False, **kwargs):
                self.upper = upper
                super().__init__(**kwargs)
            def _tokenize(self, text):
                return super()._tokenize(text.upper() if self.upper else text)
            """,
            config={"upper": True},
        ),
        "behaves differently",
        "tok('a')",
    ),
    ("copy.pickle", method(INIT, SUPER, "self.lower = lambda text: text.lower()"), "pickling raises", "pickle.dumps"),
    ("copy.deep", method(INIT, SUPER, "self.lock = threading.Lock()"), "a deep copy raises", "deepcopy"),
    ("copy.deep", method("__deepcopy__(self, memo)", "return self"), "shares state", "add_tokens"),
    (
        "copy.spawn",
        tiny_files(
            """
            def __init__(self, **kwargs):
                TinyTokenizer.loaded = True
                super().__init__(**kwargs)
            def _tokenize(self, text):
                return super()._tokenize(text if hasattr(self, "loaded") else text.upper())
            """
        ),
        "differently in a spawned process",
        "tok('a')",
    ),
    (
        "use.threads",
        method(TOKENIZE, "self.text = text", "time.sleep(0.001)", "return super()._tokenize(self.text)"),
        "wrong result",
        "4 threads",
    ),
    ("use.chat", tiny_files(config={"chat_template": "{% for m in messages %}"}), "template raises", "apply_chat"),
]
WARNINGS = [
    (
        "load.time",
        method(
            INIT,
            SUPER,
            "later = time.process_time() + 2 * hasattr(Sound, 'was_loaded')",
            "Sound.was_loaded = True",
            "while time.process_time() < later: pass",
            files={"tokenizer.json": backend()},
        ),
        "many times slower than the stock class",
        "from_pretrained",
    ),
    (
        "use.assistant-mask",
        tiny_files(
            "def apply_chat_template(self, *args, **kwargs):\n    out = super().apply_chat_template(*args, **kwargs)\n"
            "    return out if isinstance(out, str) else {'assistant_masks': [0, *out['assistant_masks'][:-1]]}",
            module=FAST_MODULE,
            config={**ROLES, "chat_template": MARKED_CHAT},
            files={"tokenizer.json": backend()},
        ),
        "mask is wrong",
        "return_assistant_tokens_mask",
    ),
    ("output.offsets", without("return_offsets_mapping"), "silently missing", "return_offsets_mapping=True"),
    ("decode.round-trip", method(TOKENIZE, "return super()._tokenize(text.strip(' '))"), "edges are lost", "' '"),
    ("decode.partial", fast("pass"), "spoils the text around it", "198"),
    ("decode.unused", fast("pass"), "-100 raises", "-100"),
    ("decode.unused", method(TABLE, "return {**super().make_table(), '<unused>': 259}"), "placeholder", "[259]"),
    ("vocab.range", tiny_files(config={"unk_token": "<unk>"}), "outside the embedding", "unk_token_id"),
    ("save.reload", fast("pass"), "truncation is saved", "max_length=7"),
    ("use.chat", tiny_files(config={"chat_template": "{{ bos_token }}"}), "drops the user's text", "apply_chat"),
    (
        "time.linear",
        method(TOKENIZE, "[sum(range(at)) for at in range(len(text))]", "return super()._tokenize(text)"),
        "encoding grows faster",
        "n = ",
    ),
]
