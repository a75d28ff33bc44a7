"""Whether a new tokenizer has ids that the model beside the old one has no embedding for."""

from collections.abc import Sequence

from hubtok.hub.repo.model_config import vocab_size
from hubtok.hub.repo.names import BACKEND, MODEL_CONFIG
from hubtok.hub.repo.tree import Tree
from hubtok.observing.comparing.differences import Difference


def overflow(old: Tree, new: Tree, differences: Sequence[Difference]) -> str | None:
    """What is wrong, if anything. Ids that the old tokenizer had too are not the new one's fault."""
    size = vocab_size(old.loose_table(MODEL_CONFIG))
    new_ids = [token_id for each in differences if each.kind.startswith("vocab.added") for token_id in each.ids]
    count = max(_id_count(new), max(new_ids, default=-1) + 1)  # A python bundle has no tokenizer.json.
    if size is None or count <= size:
        return None
    appended = [token_id for each in differences if each.kind == "vocab.added-special" for token_id in each.ids]
    if count <= _id_count(old) and max(appended, default=0) < size:
        return None
    finding = f"The bundle has ids up to {count - 1}, and the repo's {MODEL_CONFIG} has vocab_size {size}."
    return f"{finding} Resize the model's embeddings first."


def _id_count(tree: Tree) -> int:
    """One more than the largest id in tokenizer.json; 0 if there is none to read."""
    content = tree.table(BACKEND) or {}
    try:
        vocab = content["model"]["vocab"]
        ids = vocab.values() if isinstance(vocab, dict) else range(len(vocab))
        return int(max([*ids, *(token["id"] for token in content["added_tokens"])])) + 1
    except (LookupError, TypeError, ValueError):
        return 0
