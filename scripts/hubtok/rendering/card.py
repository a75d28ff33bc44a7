"""The model card."""

import json
import re
from typing import Any, NamedTuple

from hubtok.families.base import Family
from hubtok.rendering import markdown
from hubtok.rendering.examples import Worked
from hubtok.rendering.jinja import fill
from hubtok.spec.model import Spec

_MOST_ROWS = 12


class _TokenRow(NamedTuple):
    token: str
    id: str
    role: str


def card(family: Family, examples: list[Worked], sources: list[str]) -> str:
    spec = family.spec
    return fill(
        "card.md.jinja",
        spec=spec,
        hub=spec.hub,
        metadata=_metadata(spec),
        repo=spec.hub.repo_id or "ORG/NAME",
        summary=family.summary(),
        size=f"{family.vocabulary.size:,}",
        tokens=_token_rows(spec),
        examples=examples,
        notes=[*family.notes(), *(f"{gap.runtime} {gap.reason}" for gap in family.runtime_gaps())],
        sources=sources,
        has_backend=spec.vocab.family != "python",
        is_accelerated=family.is_accelerated,
        decodes_exactly=family.engine is not None,
        sample=ascii(next((example.text for example in examples), "text")),
        markdown=markdown,
    )


def _metadata(spec: Spec) -> list[str]:
    """JSON is YAML too, provided that what YAML would fold or refuse is escaped, and not as surrogate pairs."""

    def as_yaml(value: Any) -> str:
        text = json.dumps(value, ensure_ascii=False)
        return re.sub(r"[^ -~]", lambda found: f"\\U{ord(found[0]):08x}", text)

    hub = spec.hub
    keys = {
        "library_name": "transformers",
        "license": (hub.license or "").lower(),
        "license_name": hub.license_name,
        "license_link": hub.license_link,
        "tags": list(dict.fromkeys(["tokenizer", "hubtok", *hub.tags])),
    }
    return [f"{key}: {as_yaml(value)}" for key, value in keys.items() if value]


def _token_rows(spec: Spec) -> list[_TokenRow]:
    """Past the first few, tokens without a role are only counted."""
    rows = [_token_row(spec, spelling) for spelling in sorted(spec.declared_ids, key=spec.declared_ids.__getitem__)]
    left_out = {row for row in rows[_MOST_ROWS:-1] if row.role in ("", "added", "reserved")}
    if len(left_out) < 2:
        return rows
    return [*(row for row in rows if row not in left_out), _TokenRow(f"and {len(left_out):,} more", "", "")]


def _token_row(spec: Spec, spelling: str) -> _TokenRow:
    roles = spec.config.roles() | spec.config.extra_special_tokens
    uses = [markdown.prose(role.removesuffix("_token")) for role, token in roles.items() if token == spelling]
    if spelling in spec.added_tokens:
        if not uses:
            uses = ["added"]
    elif spelling in spec.reserved_tokens:
        uses = ["reserved"]
    return _TokenRow(markdown.cell(spelling), str(spec.declared_ids[spelling]), ", ".join(uses))
