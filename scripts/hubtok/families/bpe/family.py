"""Byte-pair encoding, from ranks as in tiktoken or from a list of merges as in GPT-2."""

from functools import cached_property
from typing import Annotated, Literal

from hubtok.families.base import Family, Pipeline, Setting
from hubtok.families.bpe.automata import Automata, automata_of
from hubtok.families.bpe.classes import Classified, classified
from hubtok.families.bpe.drafts import BpeDrafter
from hubtok.families.bpe.patterns import for_oniguruma, pieces
from hubtok.families.merging import last_merge
from hubtok.pipeline import components as parts
from hubtok.pipeline.patterns.backtracking import refuse_exponential
from hubtok.pipeline.patterns.tree import PatternError
from hubtok.spec.blocks import token_key
from hubtok.spec.model import Lower, Vocab
from hubtok.spec.problems import quoted
from hubtok.spec.vocabulary.entries import Refused, VocabFile
from hubtok.spec.vocabulary.merges import merges_of_tokenizer_json, read_merges
from hubtok.spec.vocabulary.spelling import BYTE_LEVEL, spell, unspell
from hubtok.spec.vocabulary.table import Ordinary
from hubtok.spec.vocabulary.tokens import as_bytes, file_bytes, is_byte_level, missing_bytes, missing_bytes_message

_FEWEST_TOKENS_TO_JUDGE = 1000  # A smaller vocabulary may be written by hand, in any order.
_MOST_TOKENS_BEFORE_THEIR_PARTS = 0.05  # Ranks have next to none, and ids sorted by frequency have several times this.


class BpeKeys(Vocab):
    """Byte-pair encoding."""

    family: Literal["bpe"]
    """The algorithm."""
    pattern: str | None = None
    """The regex that splits text before merging: tiktoken's `pat_str`. A tekken.json has its own."""
    merges: str | None = None
    """A merges.txt or a tokenizer.json. Without it, the ids are the ranks."""
    missing_bytes: Annotated[Literal["drop", "unknown"], Lower] | None = None
    """What becomes of a byte that has no token. With `merges`, the default follows the file or `unk_token`."""

    def files(self) -> dict[str, str]:
        if self.merges is None or self.merges == self.file:
            return super().files()
        return {**super().files(), "vocab.merges": self.merges}


class Bpe(Family):
    Keys = BpeKeys
    keys: BpeKeys
    engine = "bpe"
    drafter = BpeDrafter()

    file: VocabFile
    regex = ""
    classified: Classified
    merges: list[tuple[str, str]]
    looks_up_whole_pieces = False
    """Whether a piece that is a token becomes that token, even if merging would not give it."""
    unknown: str | None = None
    """The token for a byte that has none, if there is such a byte and it is not dropped."""

    def ordinary(self) -> dict[int, Ordinary] | None:
        file = self.read_file()
        try:
            self.regex = for_oniguruma(self.keys.pattern or (file and file.pattern) or "")
            self.classified = classified(self.regex)
            refuse_exponential(self.classified.tree)
        except PatternError as error:
            self.problems.at_key("vocab.pattern", str(error))
        if file is None:
            return None
        self.file = file
        problems_before = self.problems.count
        tokens = file_bytes(self.spec, file, self.problems)
        if self.problems.count == problems_before:
            self._settle_missing_bytes(missing_bytes(tokens))
        return tokens

    def _settle_missing_bytes(self, missing: list[int]) -> None:
        if not missing:
            if self.keys.missing_bytes is not None:
                self.problems.warn_at_key("vocab.missing_bytes", "has no effect, since no byte is missing. Remove it.")
            return
        if self.keys.missing_bytes is None and self.keys.merges is None:
            other_fix = 'Or set vocab.missing_bytes to "drop" or "unknown".'
            self.problems.in_file(self.file.name, "", f"{missing_bytes_message(missing)} {other_fix}")
        elif self.keys.missing_bytes == "unknown" and self.spec.config.unk_token is None:
            self.problems.at_key("vocab.missing_bytes", "needs config.unk_token. Name one.")
        elif self.keys.missing_bytes is None and self.file.tokenizer:
            self.unknown = self.file.tokenizer["model"].get("unk_token")
        elif self.keys.missing_bytes != "drop":
            self.unknown = self.spec.config.unk_token
        for byte in missing:
            if BYTE_LEVEL[byte] in self.spec.declared_ids:
                message = (
                    f"is how the missing byte 0x{byte:02X} is spelled, and would be its token. Give it another name."
                )
                self.problems.at_key(token_key(self.spec, BYTE_LEVEL[byte]), message)

    def check(self) -> None:
        if self.unknown is not None and self.unknown not in self.spec.tokens:
            self.problems.in_file(self.file.name, "model.unk_token", "is not in the spec. Add it to [special_tokens].")
        if self.keys.merges is None:
            self._merge_by_rank()
        else:
            self._read_merges(self.keys.merges)
        if self.regex and self.looks_up_whole_pieces:
            self._check_whole_pieces()

    def _read_merges(self, name: str) -> None:
        self.looks_up_whole_pieces = self.file.tokenizer.get("model", {}).get("ignore_merges") is True
        byte_level = is_byte_level(self.file)
        ordinary = {token.data for token in self.vocabulary.ordinary.values()}
        merges: dict[tuple[str, str], None] = {}
        for merge in read_merges(self.sources, name, self.file) or ():
            left = as_bytes(merge.left, byte_level) or b""
            right = as_bytes(merge.right, byte_level) or b""
            if not ordinary.issuperset([left, right, left + right]):
                needed = f"{quoted(merge.left)}, {quoted(merge.right)} and {quoted(merge.left + merge.right)}"
                fix = "Check that the two files belong together."
                self.problems.in_file(
                    name, merge.place, f"needs {needed} as ordinary tokens of {self.file.name}. {fix}"
                )
                break
            pair = spell(left), spell(right)
            merges.pop(pair, None)  # Of a merge that is listed twice, the later place counts, as in GPT-2's own code.
            merges[pair] = None
        self.merges = list(merges)

    def _merge_by_rank(self) -> None:
        ranks = {token.data: rank for rank, token in sorted(self.vocabulary.ordinary.items())}
        last_merges = [last_merge(token, ranks) for token in ranks if len(token) > 1]
        merges = [merge for merge in last_merges if merge is not None]
        self.merges = [(spell(left), spell(right)) for left, right in merges]
        self.looks_up_whole_pieces = len(merges) < len(last_merges)
        if self.file.merges:
            self._check_listed_merges()
        elif self.file.format == "json object" and len(merges) >= _FEWEST_TOKENS_TO_JUDGE:
            self._check_order_of_ids(merges, ranks)

    def _check_listed_merges(self) -> None:
        """Ids serve as ranks, which gives the file's own results only if its merges say the same."""
        try:
            listed = [(merge.left, merge.right) for merge in merges_of_tokenizer_json(self.file)]
        except Refused as refusal:
            self.problems.in_file(self.file.name, refusal.place, refusal.message)
            return
        by_rank = set(self.merges)
        make_same_tokens = set(map("".join, by_rank)) == set(map("".join, listed))
        if not make_same_tokens or [merge for merge in listed if merge in by_rank] != self.merges:
            fix = f'Add merges = "{self.file.name}" to [vocab].'
            message = f"are not those that its ids give as ranks, so ids would differ. {fix}"
            self.problems.in_file(self.file.name, "model.merges", message)

    def _check_order_of_ids(self, merges: list[tuple[bytes, bytes]], ranks: dict[bytes, int]) -> None:
        """Training makes a token after its parts. Where many come before, the ids were sorted in some other way."""
        early_tokens = sum(
            any(len(part) > 1 and ranks[part] > ranks[left + right] for part in (left, right)) for left, right in merges
        )
        if early_tokens > _MOST_TOKENS_BEFORE_THEIR_PARTS * len(merges):
            finding = f"{early_tokens:,} tokens of {self.file.name} come before their own parts"
            fix = "Name the merges.txt that belongs to it."
            self.problems.at_key("vocab.merges", f"is required, since the ids are no ranks: {finding}. {fix}")

    def _check_whole_pieces(self) -> None:
        """Where a whole piece is looked up before it is merged, that must not find a token that is not ordinary."""
        for token in self.vocabulary.others():
            text = (unspell(token) or b"").decode(errors="ignore")
            if text and any(text in pieces(self.regex, around.format(text)) for around in ("{}", "a{}a", "\n{} a")):
                message = "can be one piece of the pattern, so ordinary text would get its id. Give it another name."
                self.problems.at_key(token_key(self.spec, token), f"{quoted(token)} {message}")
                return

    def pipeline(self) -> Pipeline:
        model = parts.bpe(self.vocabulary.ids, self.merges, ignore_merges=self.looks_up_whole_pieces)
        if self.unknown is not None:
            model = {"type": "BPE", "unk_token": self.unknown, **model}
        cut = [parts.keep_matches(self.regex), parts.BYTE_LEVEL_STEP]
        return Pipeline(self.step_normalizers(), cut, model, parts.byte_level_decoders(self.spec))

    def summary(self) -> str:
        count = len(self.vocabulary.ordinary)
        return f"A pattern splits the text into pieces, whose bytes are merged by rank into {count:,} tokens."

    def _unmade_ids(self) -> list[int]:
        from tokenizers.models import BPE

        long_tokens = {
            token.spelling: index for index, token in self.vocabulary.ordinary.items() if len(token.data) > 1
        }
        if self.keys.merges is None:
            made = set(map("".join, self.merges))
        else:
            model = BPE(self.vocabulary.ids, self.merges)
            made = {token for token in long_tokens if [part.value for part in model.tokenize(token)] == [token]}
        return sorted(index for token, index in long_tokens.items() if token not in made)

    @cached_property
    def _automata(self) -> Automata | None:
        return automata_of(self.classified)

    def engine_file(self) -> str:
        return "bpe_by_backend" if self._automata is None else "bpe"

    def engine_settings(self) -> list[Setting]:
        automata = self._automata
        if automata is None:
            return []
        cutter = {
            "sets": self.classified.sets,
            "signatures": self.classified.signatures,
            "backward": list(map(_as_row, automata.backward)),
            "forward": list(map(_as_row, automata.forward)),
            "starting_states": automata.starting_states,
            "skipping_states": automata.skipping_states,
        }
        unmade_ids = self._unmade_ids() if self.looks_up_whole_pieces else []
        return [
            Setting("unmade_ids", unmade_ids, "The tokens that a whole piece becomes, though no merging gives them."),
            Setting("changes_characters", bool(self.changes), "Whether the normalizer does more than `unicode_form`."),
            Setting("unicode_form", self.steps.unicode_form, "The form of Unicode that text is put in, if any."),
            Setting("cuts_before_spaces", automata.cuts_before_spaces, "Whether a piece ends between a-z and a space."),
            Setting("cutter", cutter, "The regex in tokenizer.json, as tables of numbers for `_Cutter`."),
        ]

    @property
    def keeps_text(self) -> bool | None:
        if missing_bytes(self.vocabulary.ordinary):
            return False
        return None  # The pattern may leave text out.


def _as_row(states: list[int]) -> str:
    return bytes(states).hex()


FAMILY = Bpe
