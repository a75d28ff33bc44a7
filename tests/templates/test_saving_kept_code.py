"""Saving the module of the python family."""

from kept import kit
from reference.loading import load


def test_it_is_saved_over_itself_and_not_through_a_link(tmp_path):
    folder, shared = kit.bundle(tmp_path / "bundle", kit.rule("pairs")), tmp_path / "blob"
    module, copy = folder / "tokenization_kept.py", tmp_path / "tokenization_kept.py"
    source = module.read_bytes()
    shared.write_bytes(b"another revision")
    copy.symlink_to(shared)
    tokenizer = load(folder)
    assert str(copy) in tokenizer.save_pretrained(tmp_path)
    tokenizer.save_pretrained(folder)
    assert (shared.read_bytes(), copy.read_bytes(), module.read_bytes()) == (b"another revision", source, source)
