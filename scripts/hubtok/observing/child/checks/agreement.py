"""Calls that must give the same ids."""

from ..calls import CALLS
from ..faults import Fault, Skip, Watched, attempt, brief, expect
from ..subject import Subject, contains
from .registry import check


@check("agree.methods", "Cut text into tokens in one place, _tokenize, and do not override encode or __call__.")
def methods_agree(subject: Subject) -> None:
    """Calling, `encode`, and `tokenize` with `convert_tokens_to_ids` give the same ids."""
    tok = subject.tok

    def encode(text: str) -> None:
        wanted = subject.ids(text)
        expect(subject.ask("encode", text), wanted, "encode gives other ids than calling")

    def encode_bare(text: str) -> None:
        wanted = subject.bare(text)
        expect(subject.ask("encode-bare", text), wanted, "encode gives other ids than calling")

    def encode_special(text: str) -> None:
        bare, ids = subject.bare(text), tok.encode(text)
        if contains(ids, bare) is None:
            raise Fault("encode and calling differ on a special token's text", brief(ids), f"ids that hold {bare}")

    def tokenize(text: str) -> None:
        wanted, got = subject.bare(text), subject.ask("tokenize", text)
        call = CALLS["tokenize"].spelling.format(brief(text))
        expect(got, wanted, "tokenize gives other ids than calling", call=call)

    subject.each("encode", subject.texts, encode)
    subject.each("encode with add_special_tokens", subject.texts, encode_bare)
    subject.each("encode", filter(subject.encodes, subject.special_texts), encode_special, whole=True)
    subject.each("tokenize", subject.texts, tokenize)


@check("agree.batch", "Encode each text of a batch with the code that encodes a single text, and keep no state.")
def batches_agree(subject: Subject) -> None:
    """A batch gives what single calls give, in every field."""
    subject.need("batch", [subject.short, subject.long])

    def compare(texts: list[str]) -> None:
        singles = [dict(subject.tok(text)) for text in texts]
        wanted = {name: [single[name] for single in singles] for name in singles[0]}
        expect(dict(subject.tok(texts)), wanted, "a batch differs from single calls")

    subject.each("a batch", subject.texts, lambda text: compare([text]))
    if not subject.faults:
        subject.each("a batch", subject.texts, lambda text: compare([subject.short, text]))
    if not subject.faults:
        with subject.case("a large batch"):
            compare(subject.texts)
            compare([subject.sample * 8] * 4 + [subject.sample] * 64)


@check("agree.json", "Make tokenizer.json hold the class's whole pipeline, or remove it: other runtimes trust it.")
def agrees_with_json(subject: Subject) -> None:
    """The class gives the ids that the `tokenizers` library gives from its `tokenizer.json`."""
    from tokenizers import Tokenizer

    path = subject.folder / "tokenizer.json"
    if not path.is_file():
        raise Skip("there is no tokenizer.json")
    with subject.case("reading tokenizer.json"):
        backend = attempt("Tokenizer.from_file('tokenizer.json')", lambda: Tokenizer.from_file(str(path)))
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = bool(subject.tok.split_special_tokens)
        file = Watched(backend, "Tokenizer.from_file('tokenizer.json')")

        def compare(text: str) -> None:
            wanted = file.encode(text).ids
            expect(subject.ids(text), wanted, "the class gives other ids than its tokenizer.json")
            if subject.facts.lossless and subject.is_ordinary(text):
                got = file.decode(subject.bare(text), skip_special_tokens=False)
                expect(got, text, "tokenizer.json decodes to another text")

        subject.each("tokenizer.json", subject.texts, compare)
        if not subject.faults:
            pair = subject.short, subject.long
            subject.need("pair", list(pair))
            encoding, output = file.encode(*pair), subject.tok(*pair, return_token_type_ids=True)
            expect(output["input_ids"], encoding.ids, "the class gives other ids for a pair than its tokenizer.json")
            if "token_type_ids" in subject.tok.model_input_names or subject.tok.is_fast:
                expect(
                    output["token_type_ids"], encoding.type_ids, "the class gives other type ids than tokenizer.json"
                )
