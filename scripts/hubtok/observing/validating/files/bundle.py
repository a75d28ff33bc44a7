"""What only a bundle can get wrong."""

from collections.abc import Iterator

from hubtok.errors import UsageError
from hubtok.files import CARD, LICENSE, LOCK_NAME, SPEC_NAME
from hubtok.hub.repo.folders import is_bundle
from hubtok.hub.repo.names import MODEL_CONFIG
from hubtok.observing.child.checks.registry import check
from hubtok.observing.child.faults import Fault, Skip
from hubtok.observing.validating.files.folder import Folder
from hubtok.rendering.folder import render_built, render_folder
from hubtok.spec.sources import Sources
from hubtok.spec.vocabulary.files import read_vocab_file

THE_MODELS_OWN = (CARD, LICENSE)


@check("bundle.fresh", "Run `hubtok render`. Make changes in the spec or in extras, never in a rendered file.")
def bundle_is_fresh(folder: Folder) -> Iterator[Fault]:
    """A bundle's files are what its spec renders: none is stale, edited or missing."""
    if not is_bundle(folder.path):
        if LOCK_NAME not in folder.names:
            raise Skip("it is not a bundle")
        fix = f"Restore the spec, or delete {LOCK_NAME} if this is no longer a bundle."
        yield Fault("a bundle has lost its spec", f"{LOCK_NAME} alone", f"{SPEC_NAME} too", call=SPEC_NAME, fix=fix)
        return
    try:
        result = (
            render_built(folder.path, folder.built, check=True)
            if folder.built
            else render_folder(folder.path, check=True)
        )
    except UsageError as error:
        got = str(error).replace(f"{folder.path}/", "")
        yield Fault("the bundle cannot be rendered", got, "no error", call=SPEC_NAME, fix="Mend what the error names.")
        return
    beside_a_model = folder.target.repo_id is not None or MODEL_CONFIG in folder.names
    for each in result.stale:
        if not (beside_a_model and each.file in THE_MODELS_OWN):
            yield Fault(f"{each.file} is not what the spec renders", each.reason, "the rendered file", call=each.file)


@check("bundle.vocabulary", "Save the file as the finding says, and render again.")
def vocabulary_is_what_it_seems(folder: Folder) -> Iterator[Fault]:
    """A vocabulary that is read as one token a line does not look like a table, YAML or Python, or have a header."""
    name = folder.spec and folder.spec.vocab.file
    if not name or name.lower().endswith((".json", ".model", ".tiktoken")):
        raise Skip("it is no bundle with a vocabulary in plain text")
    file = read_vocab_file(Sources(folder.path), name)
    if file is not None and file.doubt is not None:
        place = ", ".join(filter(None, (name, file.doubt.place)))
        yield Fault("its tokens may be misread", file.doubt.message, "one token a line", call=place, warning=True)


def _runtime_faults(folder: Folder, *, silent: bool) -> Iterator[Fault]:
    if folder.built is None:
        raise Skip("it is not a bundle")
    for gap in folder.built.family.runtime_gaps():
        if gap.is_silent == silent:
            message = f"it does not work in {gap.runtime}"
            if silent:
                message = f"{gap.runtime} can silently misread it"
            call = f"{SPEC_NAME}: {folder.built.family.cause_of_gaps()}"
            yield Fault(message, f"{gap.runtime} {gap.reason}", "what transformers gives", call=call, warning=True)


@check("runtimes.bytes", "If the model will be served there, change the spec as the finding says. The ids can stay.")
def other_runtimes_read_it_rightly(folder: Folder) -> Iterator[Fault]:
    """No runtime that loads the bundle's `tokenizer.json` is known to misread it, as xgrammar and llguidance may."""
    return _runtime_faults(folder, silent=True)


@check("runtimes.load", "Nothing can be done in the spec. The card tells users, so waive this check if that is enough.")
def other_runtimes_load_it(folder: Folder) -> Iterator[Fault]:
    """No runtime is known to refuse the bundle's `tokenizer.json`, as tokenizers.js may."""
    return _runtime_faults(folder, silent=False)
