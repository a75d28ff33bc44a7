"""The keys of [code]: the maintainer's own tokenizer class, and what it needs."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

_NONE = {"__type": "None"}


class Code(BaseModel):
    """The maintainer's own code. With family "python" it is the tokenizer; beside another, it answers for `keep`."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, use_attribute_docstrings=True)

    file: str | None = None
    """A Python file with a subclass of PreTrainedTokenizer, which is copied into the module."""
    class_: str | None = Field(default=None, alias="class")
    """That class; by default the last one in the file."""
    written_for: Literal["4.33", "4.46", "5"] = "4.46"
    """The transformers whose base class the code expects. It gets that behaviour on every version."""
    packages: list[str] = []
    """The packages that the code imports, as pip requirements."""
    files: dict[str, str] = {}
    """Constructor argument = data file. The argument gets the file's path, and a saved copy has the file."""
    arguments: dict[str, Any] = {}
    """The constructor's other arguments. Write None as { __type = "None" }."""
    loader: bool = False
    """Whether the class's own from_pretrained builds it. That is given a folder with the data files."""
    fixed: dict[str, Any] = {}
    """Arguments, of the constructor or of a call, that raise if they are given another value than this."""
    keep: list[str] = []
    """The methods and attributes that the class answers for, beside a family that gives the ids."""
    keep_arguments: list[str] = []
    """A call that is given one of these arguments goes to the class, and not to the family."""


def as_toml(value: Any) -> Any:
    """A JSON value as the spec has it. TOML has no null."""
    if value is None:
        return dict(_NONE)
    if isinstance(value, dict):
        return {key: as_toml(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_toml(item) for item in value]
    return value


def as_python(value: Any) -> Any:
    """A value of the spec, with None, tuples, and dicts whose keys are no strings. Raises ValueError."""
    if isinstance(value, list):
        return [as_python(item) for item in value]
    if isinstance(value, dict):
        return _table_as_python(value)
    if not isinstance(value, str | int | float):
        raise ValueError("a date or a time must be in quotes")
    return value


def _table_as_python(table: dict[str, Any]) -> Any:
    match table:
        case {"__type": "None"}:
            return None
        case {"__type": "tuple", "items": list(items)}:
            return tuple(as_python(items))
        case {"__type": "dict", "items": list(items)}:
            try:
                return dict(as_python(items))
            except (TypeError, ValueError):
                raise ValueError("the items of a dict are [key, value]") from None
        case {"__type": "Folder"} | {"__type": "AddedToken", "content": str()}:
            return table  # The module makes these when it is loaded.
        case {"__type": _}:
            raise ValueError("__type is None, Folder, AddedToken with its content, or tuple or dict with their items")
    return {key: as_python(item) for key, item in table.items()}
