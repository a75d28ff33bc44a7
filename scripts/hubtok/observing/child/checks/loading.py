"""Loading."""

from functools import partial

from ..calls import actions
from ..chance import seed_for
from ..faults import Fault, Skip, expect, guarded
from ..subject import Subject
from .registry import check


@check("load.auto", "Mend what the exception names; nobody can use the tokenizer until it loads.", of_files=True)
def loads(subject: Subject) -> None:
    """`AutoTokenizer` loads the folder, and gives the class that `auto_map` names."""
    with subject.case("loading"):
        try:
            subject.tok = subject.load()
        except Fault as fault:
            if "ImportError" in fault.got or "ModuleNotFoundError" in fault.got:
                fault.fix = "Drop the import, or install its package (with --transformers, add --with PACKAGE)."
            raise
        if wanted := subject.facts.class_name:
            fix = "Give the class a name that transformers does not have, and put it in tokenizer_class and auto_map."
            names = [kind.__name__ for kind in type(subject.tok.raw).__mro__]
            if subject.stock and wanted not in names:
                raise Fault("another class is loaded than auto_map names", names[0], wanted, fix=fix)


@check(
    "load.examples", "Correct the example in the spec if it is wrong, or else the rules that it tests.", of_files=True
)
def gives_examples(subject: Subject) -> None:
    """It gives the ids of the spec's examples."""
    if not subject.facts.examples:
        raise Skip("there is no spec with examples")
    for number, (text, ids) in enumerate(subject.facts.examples, 1):
        with subject.case(f"example {number}"):
            seed_for(text)
            expect(guarded(partial(actions.ids, subject.tok, text)), ids, f"example {number} gives other ids")
