"""`hubtok schema`."""

from hubtok.commands.output import print_json
from hubtok.families import FamilySpec


def main() -> None:
    """Print the JSON Schema of hubtok.toml, for an editor to complete and check it."""
    print_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **FamilySpec.model_json_schema()})
