from pathlib import Path

import pytest

from hubtok.hub.repo.tree import Tree
from hubtok.observing.running.origins import is_generated, is_hand_written

ROOT = Path(__file__).parents[3]
SPECS = [*ROOT.glob("bundles/*/hubtok.toml"), *ROOT.glob("tests/released/*/*/hubtok.toml")]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: f"{spec.parent.parent.name}/{spec.parent.name}")
def test_a_bundle_of_any_release_is_known_as_generated(spec):
    tree = Tree.of_folder(spec.parent)
    assert (is_generated(tree), is_hand_written(tree)) == (True, False)


def test_a_module_that_someone_wrote_is_not():
    tree = Tree.of_folder(ROOT / "examples/rna-model")
    assert (is_generated(tree), is_hand_written(tree)) == (False, True)
