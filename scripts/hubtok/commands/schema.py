"""`hubtok schema`."""

from hubtok.commands.output import print_json


def command() -> None:
    """Print the JSON Schema of hubtok.toml, for an editor to complete and check it."""
    from hubtok.families import FamilySpec

    print_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **FamilySpec.model_json_schema()})
