"""Chat templates."""

from __future__ import annotations

import re
from typing import Any

from ..faults import Fault, Skip, brief, expect
from ..subject import Subject
from .registry import check

_TOOL = {
    "type": "function",
    "function": {
        "name": "weather",
        "description": "Tells the weather.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string", "description": "A city."}}},
    },
}
_DOCUMENT = {"title": "Weather", "text": "It rains."}


def _templates(subject: Subject) -> dict[str, str]:
    templates = subject.tok.chat_template
    if not templates:
        raise Skip("there is no chat template")
    return templates if isinstance(templates, dict) else {"default": templates}


def _turns(question: str, answer: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


@check("use.chat", "Mend the template: it must render a user's and an assistant's turn.", of_files=True)
def applies_its_chat_templates(subject: Subject) -> None:
    """Each chat template renders a conversation, and tokenizing it gives the ids of the rendered text."""
    templates = _templates(subject)
    turns = _turns(subject.long.strip(), subject.short.strip())
    for name in sorted(templates.keys() - {"default"}):
        with subject.case(f"the chat template {name!r}"):
            _render_named(subject, name, turns)
    if "default" in templates:
        with subject.case("the chat template"):
            _check_default(subject, turns[:1], add_generation_prompt=True)
            _check_default(subject, turns)


def _render_named(subject: Subject, name: str, turns: list[dict[str, str]]) -> None:
    """Such a template may need tools or documents. It may want them in a shape of its own, so none is tried too."""
    options: dict[str, Any] = {"chat_template": name, "tokenize": False}
    try:
        subject.tok.apply_chat_template(turns, tools=[_TOOL], documents=[_DOCUMENT], **options)
    except Fault:
        subject.tok.apply_chat_template(turns, tools=[], documents=[], **options)


def _check_default(subject: Subject, turns: list[dict[str, str]], **options: Any) -> None:
    tok, question = subject.tok, turns[0]["content"]
    text = tok.apply_chat_template(turns, tokenize=False, **options)
    if question.lower() not in text.lower():
        wanted = f"text that holds {question!r}"
        subject.faults.append(Fault("the chat template drops the user's text", brief(text), wanted, warning=True))
    ids = subject.bare(text)
    got = tok.apply_chat_template(turns, tokenize=True, return_dict=True, **options)["input_ids"]
    expect(got, ids, "a tokenized chat is not the ids of its text")
    call = f"tok.apply_chat_template({brief(turns, 120)})"
    for token in map(str, tok.all_special_tokens):
        number = subject.vocab.get(token)
        if tok.split_special_tokens and token in text and number is not None and number not in ids:
            message = f"split_special_tokens makes plain text of the {token} that the chat template writes"
            fix = "Set split_special_tokens to false, or write no special token in the template."
            raise Fault(message, brief(ids), f"ids that hold {number}", call=call, fix=fix)


@check("use.assistant-mask", "Train on transformers 5.27 or later, which takes the mask from offsets.", of_files=True)
def masks_the_assistants_tokens(subject: Subject) -> None:
    """With a `{% generation %}` block, the assistant's mask covers every token of an answer and none of a question."""
    if not re.search(r"\{%[-+]?\s*generation\b", _templates(subject).get("default", "")) or not subject.tok.is_fast:
        raise Skip("the chat template marks no generation, or the class has no offsets")
    question = subject.long.strip()
    for answer in filter(subject.encodes, [subject.short.strip() + ending for ending in ("", "中", "😀", " ")]):
        with subject.case("asking for the assistant's mask", warning=True):
            _check_mask(subject, question, answer)


def _check_mask(subject: Subject, question: str, answer: str) -> None:
    turns = _turns(question, answer)
    text = subject.tok.apply_chat_template(turns, tokenize=False)
    spans = subject.tok(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    output = subject.tok.apply_chat_template(turns, return_dict=True, return_assistant_tokens_mask=True)
    mask = list(output["assistant_masks"])
    wanted = list(mask)
    for start, part, value in ((text.find(question), question, 0), (text.rfind(answer), answer, 1)):
        for place, (first, last) in enumerate(spans):
            if 0 <= start <= first < last <= start + len(part):
                wanted[place] = value
    expect(mask, wanted, "the assistant's mask is wrong")
