from hubtok.observing.child.calls import CALLS
from hubtok.observing.child.calls.call import TEXT, TWO
from hubtok.observing.comparing.kinds import KINDS


def test_every_call_that_is_compared_has_a_kind():
    assert {call.kind for call in CALLS.values() if call.takes} <= KINDS.keys()


def test_a_call_depends_only_on_calls_above_it_that_take_its_input():
    above = {}
    for name, call in CALLS.items():
        for simpler in call.after:
            assert (call.takes, above[simpler].takes) in [(call.takes, call.takes), (TWO, TEXT)], name
        above[name] = call


def test_each_example_is_python():
    for call in CALLS.values():
        compile(call.spelling.format(["A", "C"]), "example", "exec")
