"""The licence ids that the Hub takes in a card. It has the last word, and `push` asks it."""

import re

_LICENCES = """
    apache-2.0 mit openrail bigscience-openrail-m creativeml-openrail-m bigscience-bloom-rail-1.0 bigcode-openrail-m
    afl-3.0 artistic-2.0 bsl-1.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear c-uda cc cc0-1.0 cc-by-2.0 cc-by-2.5
    cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-nd-3.0
    cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cdla-sharing-1.0 cdla-permissive-1.0
    cdla-permissive-2.0 wtfpl ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 agpl-3.0 gfdl gpl gpl-2.0 gpl-3.0
    lgpl lgpl-2.1 lgpl-3.0 isc h-research intel-research lppl-1.3c ms-pl apple-ascl apple-amlr mpl-2.0 odc-by odbl
    openmdw-1.0 openmdw-1.1 openrail++ osl-3.0 postgresql ofl-1.1 ncsa unlicense zlib pddl lgpl-lr deepfloyd-if-license
    fair-noncommercial-research-license llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 grok2-community gemma unknown
    other
""".split()  # noqa: SIM905


def is_known_licence(name: str) -> bool:
    return name.lower() in _LICENCES


def licence_meant(name: str) -> str | None:
    """The known id that this is a misspelling of. The Hub's list grows, so an id that is merely unknown is none."""
    if is_known_licence(name):
        return None
    by_letters = {_letters(licence): licence for licence in _LICENCES}
    return next((by_letters[key] for ending in ("", "0", "20") if (key := _letters(name) + ending) in by_letters), None)


def _letters(name: str) -> str:
    return re.sub(r"licen[cs]e|v(?=\d)|[^a-z0-9+]", "", name.lower())
