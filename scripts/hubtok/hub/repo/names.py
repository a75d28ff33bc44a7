"""What the name of a file in a model's repo says about it."""

import re

TOKENIZER_CONFIG = "tokenizer_config.json"
MODEL_CONFIG = "config.json"
BACKEND = "tokenizer.json"

MAX_FILE_BYTES = 256 * 2**20

_WEIGHTS = re.compile(
    r".*\.(safetensors|bin|pt|pth|ckpt|h5|keras|msgpack|npz|onnx|onnx_data|gguf|ggml|ot|tflite|pb|pdparams|mlmodel"
    r"|nemo|index\.json)",
    re.IGNORECASE | re.DOTALL,
)
_BINARY_VOCABULARY = re.compile(r".*vocab[^/]*\.bin", re.IGNORECASE)
_MODEL_SETTINGS = re.compile(r"(.*/)?(adapter_|generation_)?config\.json", re.IGNORECASE)

# Where one of these is, there is a tokenizer.
_SIGN_OF_TOKENIZER = re.compile(
    r"tokenizer(_config)?\.json|vocab\.(json|txt)|merges\.txt|tekken\.json|[^/]+\.(model(\.v\w+)?|spm|tiktoken)"
)

# The files that a tokenizer may read without naming them in its config or its code.
_STANDARD = re.compile(
    r"config\.json|README\.md|hubtok\.(toml|lock)|additional_chat_templates/[^/]+\.jinja|[^/]+\.py"
    r"|(?i:[^/]*(tokenizer|tokens|tiktoken|vocab|merges|piece|bpe|spm|dict|tekken|normalizer|emoji|chat_template)[^/]*"
    r"\.(json|jinja|txt|model(\.v\d+)?|tiktoken|codes|bpe|tokenizer)|[^/]+\.(spm|tiktoken|tokenizer))"
    r"|word_shape\.json|word_pronunciation\.json|byte_maps\.json"
)


def is_weights(name: str) -> bool:
    return bool(_WEIGHTS.fullmatch(name)) and not _BINARY_VOCABULARY.fullmatch(name)


def is_model_file(name: str) -> bool:
    """Whether it holds a model's weights or settings."""
    return is_weights(name) or bool(_MODEL_SETTINGS.fullmatch(name))


def is_model_or_git_file(name: str) -> bool:
    """Whether a push must never write or delete it."""
    return is_model_file(name) or name.rpartition("/")[2].lower().startswith(".git")


def is_licence(name: str) -> bool:
    return bool(re.fullmatch(r"(LICEN[CS]E|COPYING)([-.].*)?", name, re.IGNORECASE))


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") for part in name.split("/"))


def is_sign_of_tokenizer(name: str) -> bool:
    return bool(_SIGN_OF_TOKENIZER.fullmatch(name))


def is_standard_tokenizer_file(name: str) -> bool:
    return bool(_STANDARD.fullmatch(name))
