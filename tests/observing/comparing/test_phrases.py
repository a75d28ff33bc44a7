"""A class that treats one kind of phrase or sequence in a way of its own."""

import pytest

from inference.adopting.handwritten import MODULE, preparing
from observing.validating.handwritten import tiny_files

pytestmark = pytest.mark.slow

ASCII_MODULE = MODULE.replace('*"ACGTN"', "*map(chr, range(128))")
RULES = {
    "entities": (ASCII_MODULE, "text.replace('&amp;', '&')"),
    "addresses": (ASCII_MODULE, r"re.sub(r'https?://\S+', 'URL', text)"),
    "dates": (ASCII_MODULE, r"re.sub(r'\d{4}-\d\d-\d\d', 'DATE', text)"),
    "contractions": (ASCII_MODULE, r"re.sub(r'won.t\b', 'will not', text)"),
    "another model's mask": (ASCII_MODULE, "text.replace('<mask>', '_')"),
    "a repeat of two letters": (MODULE, "re.sub('(CA){20,}', 'N', text)"),
    "a repeat of three letters": (MODULE, "re.sub('(CAG){20,}', 'N', text)"),
    "a tail": (MODULE, "re.sub('(?<=[CGT])A{20,}$', '', text)"),
    "a gap": (MODULE, "re.sub('(?<=[ACGT])N{50,}(?=[ACGT])', 'N', text)"),
    "a gene": (MODULE, "text[:-3] if re.fullmatch('ATG((?!TAA|TAG|TGA)[ACGT]{3}){100,}TAA', text) else text"),
}


@pytest.mark.parametrize(("module", "rule"), RULES.values(), ids=RULES)
def test_a_rule_is_found_without_a_corpus(differ, module, rule):
    found = differ(tiny_files(preparing(rule), module=module), tiny_files("pass", module=module), by_id=True)
    assert "ids.text:own" in found
