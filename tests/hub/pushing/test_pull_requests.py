"""What a pull request tells the repo's owner, and how someone else opens and updates one."""

import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from hub.pushing.kit import MODEL, REPO, contents, published, write_bundle
from hub.pushing.test_guard import hand_written
from hubtok import push
from hubtok.hub.pushing.ids import Compared
from hubtok.observing.comparing.differences import Diff, Difference
from hubtok.observing.comparing.interface.changes import Change
from hubtok.observing.comparing.speed import Gain

pytestmark = pytest.mark.usefixtures("loaders")
THEIRS = "stranger/dna"
HOSTILE = "`` <img src=x> @someone [a](http://b) | \n\n# ``` \x1b"
SAME = Diff("old", "new", (), probes=12345, corpus_lines=67, transformers="4.46.3", new_transformers="5.1.0")


@pytest.fixture
def described(hub, bundle, monkeypatch):
    """The first comment of a pull request, after a comparison with the given result."""

    def described(compared, files=None, **options):
        monkeypatch.setattr("hubtok.hub.pushing.ids.run_both", lambda *_: compared)
        hub.seed(REPO, files or hand_written(bundle))
        (outcome,) = push(bundle, create_pr=True, trust_remote_code=True, **options).repos
        assert outcome.status == "pushed", outcome.reasons
        (comment,) = hub.repo(REPO).pull_requests[0].comments
        assert comment.endswith(outcome.description)
        return comment

    return described


def test_the_description_has_all_that_an_owner_asks(described):
    difference = Difference("ids.text", "ids", "a text gets other ids", 3, "tok('AC GT')", "[2]", "[3]", scope="own")
    gone = Change("api.attribute", "build_prompt", "`build_prompt` is gone.", "tok.build_prompt", "present", "missing")
    diff = replace(SAME, differences=(difference,), interface=(gone,))
    compared = Compared(diff, gain=Gain(23.4, 0.5), kept_names=["strands"], fails_on="5.1.0", failure="TypeError")
    text = described(compared, allow="ids.text:own", message="A title\n\nMy own words.")
    for words in (
        "My own words.\n\n## What changes, and why",
        "replaces the hand-written tokenizer `TheirTokenizer`",
        "Some input gets other ids",
        "The new tokenizer works on transformers 5.1.0.** The old one does not: `TypeError`",
        "23 times as fast on single texts, and slower (it takes 2.0 times as long) on batches",
        "needs transformers 4.46 or later",
        "12,345 test texts and 67 real ones",
        "The old one ran on transformers 4.46.3, and the new one on 5.1.0",
        "`tokenizer('AC GT')` gave `[2]`, and now gives `[3]`",
        "are kept: `strands`",
        "may have one:\n  - `build_prompt` is gone.",
        "`theirs.py` stays as it is",
        "| `tokenizer_config.json` | changed |",
        "- Changed: `auto_map`",
        'from_pretrained("org/dna", revision="refs/pr/N", trust_remote_code=True)',
        "hubtok diff org/dna org/dna@refs/pr/N --trust-remote-code",
    ):
        assert words in text
    assert "The ids are the same" not in text


def test_the_same_ids_are_claimed_only_after_a_whole_comparison(hub, described, bundle):
    assert "The ids are the same" in described(Compared(SAME))
    stopped = Difference("load.old", "ids", "it stops", 1, "tok('A')", "raises OSError", "-")
    hub.repo(REPO).pull_requests.clear()
    text = described(Compared(replace(SAME, differences=(stopped,))), allow="load.old")
    assert ("were not compared in full" in text, "same" in text) == (True, False)
    (skipped,) = push(bundle, create_pr=True, allow="hand-written", dry_run=True).repos
    assert ("were not compared in full" in skipped.description, "same" in skipped.description) == (True, False)


def test_the_command_to_repeat_it_has_no_address_of_the_authors(described):
    packages = ["rules @ https://me:secret@example.org/rules.whl", "regex>=2024"]
    text = described(Compared(SAME), packages=packages, transformers="4.57.6")
    assert "--transformers 4.57.6 --with rules --with 'regex>=2024'" in text
    assert "secret" not in text


def test_code_that_builds_the_old_class_itself_is_pointed_out(described, bundle):
    model = "class Own(PreTrainedTokenizer): pass\nclass Net:\n    tokenizer = Own()\n"
    assert "still used by name in `net.py:3`" in described(Compared(SAME), hand_written(bundle) | {"net.py": model})


def test_a_class_of_transformers_is_not_said_to_be_kept_whole(described):
    text = described(Compared(SAME, class_of_transformers="Wav2Vec2CTCTokenizer", lost_options=["group_tokens"]))
    assert "`group_tokens`. **Such a keyword may now be ignored" in text
    assert "Nothing that the old class adds" not in text


def test_text_from_the_repo_stays_text(described, bundle):
    difference = Difference("decode.text", "decoding", "it differs", 1, HOSTILE, HOSTILE, HOSTILE)
    compared = Compared(replace(SAME, differences=(difference,), unproduced=(HOSTILE,)), kept_names=[HOSTILE])
    files = hand_written(bundle, processor_class=HOSTILE, auto_map={"AutoTokenizer": [f"theirs.{HOSTILE}", None]})
    page = MarkdownIt().enable("table").render(described(compared, files, allow="dropped"))
    assert (page.count("@someone"), "\x1b" in page) == (7, False)
    outside_code = re.sub(r"(?s)<code[^>]*>.*?</code>", "", page)
    assert not re.search(r"@|<img|<a |<h1|`", outside_code)


def test_a_dry_run_prints_the_description(hub, bundle, cli):
    hub.seed(REPO, MODEL)
    assert "This adds a tokenizer to the repo" in cli("push", bundle, "--create-pr", "--dry-run").out


def test_a_stranger_is_pointed_to_a_pull_request_and_can_update_it(hub, bundle, cli):
    hub.lfs_threshold = 5000
    hub.seed(THEIRS, {})
    refused = cli("push", bundle, "--repo-id", THEIRS)
    assert (refused.code, "add --create-pr" in refused.err) == (3, True)
    assert "--revision refs/pr/1" in cli("push", bundle, "--repo-id", THEIRS, "--create-pr").out

    write_bundle(bundle, special='"<s>" = 6')
    for status in ("pushed", "unchanged"):
        (outcome,) = push(bundle, repo_id=THEIRS, revision="refs/pr/1").repos
        assert (outcome.status, outcome.pull_request) == (status, f"{hub.url}/{THEIRS}/discussions/1")
    assert (published(hub, THEIRS, "refs/pr/1"), published(hub, THEIRS)) == (contents(bundle), {})
    _, update = hub.repo(THEIRS).pull_requests[0].comments
    assert "This updates the pull request" in update


def test_the_pull_request_of_someone_else_is_not_ours_to_update(hub, bundle, monkeypatch):
    hub.seed(THEIRS, {})
    assert push(bundle, repo_id=THEIRS, create_pr=True).ok
    monkeypatch.setenv("HF_TOKEN", hub.OTHERS_TOKEN)
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), repo_id=THEIRS, revision="refs/pr/1").repos
    assert "open your own with --create-pr" in outcome.reasons[0].message


def test_a_comment_that_fails_is_only_a_note(hub, bundle):
    hub.seed(REPO, {})
    push(bundle, create_pr=True)
    hub.fail("comment", 500)
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), revision="refs/pr/1").repos
    assert (outcome.status, "Could not comment" in outcome.notes[-1]) == ("pushed", True)


def test_an_update_is_judged_against_the_branch_that_it_is_merged_into(hub, bundle):
    hub.seed(REPO, contents(bundle))
    assert push(write_bundle(bundle, symbols="ACTG"), create_pr=True, allow="ids").ok
    write_bundle(bundle, symbols="ACTG", special='"<s>" = 6')
    assert push(bundle, revision="refs/pr/1").repos[0].status == "refused"
    assert "Some input gets other ids" in push(bundle, revision="refs/pr/1", allow="ids").repos[0].description
    assert push(write_bundle(bundle, special='"<s>" = 6'), revision="refs/pr/1").repos[0].status == "pushed"


def test_a_closed_pull_request_is_not_updated(hub, bundle):
    hub.seed(REPO, {})
    assert push(bundle, create_pr=True).ok
    hub.repo(REPO).pull_requests[0].status = "closed"
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6'), revision="refs/pr/1").repos
    assert [reason.kind for reason in outcome.reasons] == ["revision"]
