"""A SentencePiece `.model`, read with protobuf. Only the fields that affect ids are declared."""

import struct
from collections import defaultdict
from functools import cache
from typing import Any

from hubtok.spec.limits import MAX_IDS
from hubtok.spec.vocabulary.entries import TOO_MANY, Entry, Refused, VocabFile
from hubtok.spec.vocabulary.pieces import Kind, Piece, SentencePieceModel

_ALGORITHMS = {1: "unigram", 2: "bpe", 3: "word", 4: "char"}
_DAMAGED = "is a SentencePiece model that is cut off or damaged. Download or copy it again."

# For each message, its fields as name: (number, type, default).
_MESSAGES: dict[str, dict[str, tuple[int, str, str]]] = {
    "Piece": {"piece": (1, "bytes", ""), "score": (2, "float", "0"), "type": (3, "int32", "1")},
    "Trainer": {
        "model_type": (3, "int32", "1"),
        "treat_whitespace_as_suffix": (24, "bool", "false"),
        "byte_fallback": (35, "bool", "false"),
    },
    "Normalizer": {
        "precompiled_charsmap": (2, "bytes", ""),
        "add_dummy_prefix": (3, "bool", "true"),
        "remove_extra_whitespaces": (4, "bool", "true"),
        "escape_whitespaces": (5, "bool", "true"),
    },
    "Model": {
        "pieces": (1, "Piece", ""),
        "trainer": (2, "Trainer", ""),
        "normalizer": (3, "Normalizer", ""),
        "denormalizer": (5, "Normalizer", ""),
    },
}


def looks_like_sentencepiece(data: bytes) -> bool:
    """A model starts with its first piece: field 1, a short size, then that piece's own field 1 and a smaller size."""
    return len(data) > 8 and data[0] == data[2] == 0x0A and data[3] + 2 < data[1] < 0x80 and b"\x15\0" in data[:300]


def read_sentencepiece(name: str, data: bytes) -> VocabFile:
    from google.protobuf.message import DecodeError

    try:
        message = _model_class().FromString(data)
        if len(message.pieces) > MAX_IDS:
            raise Refused("", TOO_MANY)
        pieces = [Piece(piece.piece.decode(), piece.score, Kind(piece.type)) for piece in message.pieces]
        algorithm = _ALGORITHMS[message.trainer.model_type]
    except (DecodeError, ValueError, KeyError):
        raise Refused("", _DAMAGED) from None
    # These two come last in the file, so a file that is cut off between two pieces lacks them.
    if not message.HasField("trainer") or not message.HasField("normalizer"):
        raise Refused("", _DAMAGED)
    model = SentencePieceModel(
        pieces=pieces,
        algorithm=algorithm,
        byte_fallback=message.trainer.byte_fallback,
        adds_dummy_prefix=message.normalizer.add_dummy_prefix,
        removes_extra_spaces=message.normalizer.remove_extra_whitespaces,
        escapes_spaces=message.normalizer.escape_whitespaces,
        space_is_suffix=message.trainer.treat_whitespace_as_suffix,
        character_map=message.normalizer.precompiled_charsmap,
        has_denormalizer=bool(message.denormalizer.precompiled_charsmap),
    )
    if len(model.spellings(Kind.UNKNOWN)) != 1 or any(piece.score != piece.score for piece in pieces):
        raise Refused("", _DAMAGED)
    entries = [Entry(number, piece.spelling) for number, piece in enumerate(pieces)]
    return VocabFile(name, "sentencepiece", entries, sentencepiece=model)


@cache
def _model_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    field_class: Any = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="model.proto")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, type_name, default) in fields.items():
            field = message.field.add(name=name, number=number, label=field_class.LABEL_OPTIONAL)
            if name == "pieces":
                field.label = field_class.LABEL_REPEATED
            if type_name in _MESSAGES:
                field.type = field_class.TYPE_MESSAGE
                field.type_name = f".{type_name}"
            else:
                field.type = getattr(field_class, f"TYPE_{type_name.upper()}")
                field.default_value = default
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


def character_rules(character_map: bytes) -> dict[str, str]:
    """What a model's normalizer replaces, and with what. Raises ValueError if the map is damaged.

    The map is the size of a trie, the trie of the texts to replace, and their replacements, each ended by a zero
    byte. The trie is a double array in the layout of the darts-clone library.
    """
    trie_size = int.from_bytes(character_map[:4], "little")
    replacements = character_map[4 + trie_size :]
    try:
        units = struct.unpack_from(f"<{trie_size // 4}I", character_map, 4)
        return {
            key.decode(): replacements[start : replacements.index(0, start)].decode()
            for key, start in _trie_items(units).items()
        }
    except (struct.error, IndexError) as error:
        raise ValueError(str(error)) from None


def _trie_items(units: tuple[int, ...]) -> dict[bytes, int]:
    """A unit holds the byte that leads to it, whether a key ends at it, and the base of its children."""
    children_at_base = defaultdict(list)
    for node, unit in enumerate(units):
        is_value = unit >> 31
        byte = unit & 0xFF
        if byte and not is_value:
            children_at_base[node ^ byte].append((node, bytes([byte])))

    items = {}
    unvisited = [(0, b"")]
    for node, key in unvisited:  # The list grows while it is read.
        if len(unvisited) > MAX_IDS or len(key) > 100:
            raise ValueError("the trie has a loop")
        unit = units[node]
        offset = unit >> 10
        if unit & 0x200:
            offset <<= 8
        base = node ^ offset
        if unit & 0x100:
            items[key] = units[base] & 0x7FFFFFFF
        unvisited += [(child, key + byte) for child, byte in children_at_base[base]]
    return items
