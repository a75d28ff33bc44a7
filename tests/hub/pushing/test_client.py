"""Replies that huggingface_hub takes without a word, and after which a guard cannot tell."""

import pytest

from hub.pushing.kit import REPO, contents, kinds, own_commits, published, write_bundle, writes
from hubtok import push

pytestmark = pytest.mark.usefixtures("loaders")

CROWD = {f"data/{number:04}.txt": "x" for number in range(1100)}
EMPTY = (200, [], {})


def answer(hub, route, reply, times=100):
    hub.faults += [{"route": route, "applied": False, "reply": reply}] * times


def after_each_reply(hub, monkeypatch, route, change):
    serve = getattr(hub, f"_{route}")
    monkeypatch.setattr(hub, f"_{route}", lambda *args, **keywords: change(serve(*args, **keywords)))


@pytest.mark.parametrize("names_are_lost_too", [False, True])
def test_a_listing_whose_later_pages_are_lost_stops_the_push(hub, bundle, names_are_lost_too):
    hub.seed(REPO, contents(bundle) | CROWD)
    first_files = hub._entries(hub.commits(REPO)[0])[:1001]
    answer(hub, "tree", (200, first_files, {}))
    if names_are_lost_too:
        answer(hub, "paths_info", EMPTY)
    result = push(write_bundle(bundle, symbols="ACTG"))
    assert (result.exit_code, writes(hub)) == (3, [])
    assert "incomplete" in result.repos[0].reasons[0].message


def test_two_empty_listings_do_not_hide_a_tokenizer(hub, bundle, monkeypatch):
    hub.seed(REPO, contents(bundle))
    after_each_reply(hub, monkeypatch, "info", lambda info: {**info, "siblings": []})
    answer(hub, "tree", EMPTY)
    assert (push(write_bundle(bundle, symbols="ACTG")).exit_code, writes(hub)) == (3, [])


def test_a_repo_that_really_has_no_files_is_pushed_to(hub, bundle):
    hub.seed(REPO, {".gitattributes": None})
    assert push(bundle).ok


def test_a_file_that_the_hub_ignores_for_reasons_of_its_own_stops_the_commit(hub, bundle, monkeypatch):
    def ignore_backend(reply):
        return {"files": [{**file, "shouldIgnore": file["path"] == "tokenizer.json"} for file in reply["files"]]}

    hub.seed(REPO, contents(bundle))
    after_each_reply(hub, monkeypatch, "preupload", ignore_backend)
    (outcome,) = push(write_bundle(bundle, special='"<s>" = 6')).repos
    assert (kinds(outcome), own_commits(hub)) == ([("gitignore", None)], [])
    assert "tokenizer.json" in outcome.reasons[0].message


def test_a_card_that_was_not_checked_creates_no_repo(hub, bundle):
    answer(hub, "validate_yaml", (200, b"<html>Sign in</html>", {}))
    assert (push(bundle).exit_code, hub.repo(REPO)) == (3, None)


def test_a_refused_card_creates_no_branch(hub, bundle):
    hub.seed(REPO, {})
    hub.fail("validate_yaml", 400)
    assert (kinds(push(bundle, revision="next").repos[0]), writes(hub)) == ([("card", None)], [])


def test_an_empty_list_of_refs_does_not_free_a_tag(hub, bundle):
    assert push(bundle, tag="v1").ok
    hub.log.clear()
    answer(hub, "refs", (200, {"branches": [], "tags": [], "converts": []}, {}))
    result = push(write_bundle(bundle, special='"<s>" = 6'), revision="next", tag="v1")
    assert (result.exit_code, writes(hub)) == (3, [])


def test_a_commit_whose_reply_is_empty_json_is_found(hub, bundle):
    hub.faults.append({"route": "commit", "reply": (200, {}, {})})
    assert (push(bundle).repos[0].status, len(own_commits(hub))) == ("pushed", 1)


def test_a_pull_request_that_is_not_listed_yet_is_not_opened_twice(hub, bundle):
    hub.seed(REPO, {})
    hub.drop("commit")
    answer(hub, "discussions", (200, {"discussions": [], "count": 0, "start": 0}, {}))
    assert push(bundle, create_pr=True).repos[0].pull_request.endswith("/discussions/1")
    assert len(hub.repo(REPO).pull_requests) == 1


def test_a_new_repo_that_cannot_be_read_at_once_is_waited_for(hub, bundle):
    hub.fail("info", 404, times=2, headers={"X-Error-Code": "RepoNotFound"})
    assert push(bundle).ok
    assert published(hub) == contents(bundle)
