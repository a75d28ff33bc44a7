"""However the Hub fails, the repo is left wholly old or wholly new, with no second commit or pull request."""

import os
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from hub.pushing.kit import MODEL, REPO, contents, kinds, own_commits, published, write_bundle
from hubtok import push
from hubtok.hub.repo.hub import ATTEMPTS, MAX_WAIT

pytestmark = pytest.mark.usefixtures("loaders")

ROUTES = {
    "new": [
        "info",
        "tree",
        "create_repo",
        "refs",
        "branch",
        "preupload",
        "lfs_batch",
        "lfs_object",
        "validate_yaml",
        "commit",
        "tag",
    ],
    "update": ["auth_check", "resolve", "commit"],
    "propose": ["discussions", "commit"],
    "propose again": ["discussion", "commits"],
    "trusted": ["oidc", "id_token"],
}
CASES = [(scene, route) for scene, routes in ROUTES.items() for route in routes]
FAULTS = {
    **{status: lambda hub, route, status=status: hub.fail(route, status) for status in (409, 412, 429, 500)},
    "html page": lambda hub, route: hub.fail(route, 502, html=True),
    "broken connection": lambda hub, route: hub.drop(route, applied=False),
    "lost reply": lambda hub, route: hub.drop(route, applied=True),
    "500 after the work": lambda hub, route: hub.fail(route, 500, applied=True),
    "stall after the work": lambda hub, route: hub.stall(route, applied=True),
}


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    root = tmp_path_factory.mktemp("versions")
    return write_bundle(root / "old", vocab='export = "vocab.json"'), write_bundle(root / "new", special='"<s>" = 6')


@pytest.fixture
def stage(hub, versions, monkeypatch):
    """Sets a scene, and returns the push's options and the ref that must hold the bundle afterwards."""

    def stage(scene):
        if scene == "new":
            hub.lfs_threshold = 5000
            return {"revision": "next", "tag": "v1"}, "v1"
        hub.seed(REPO, contents(versions[0]))
        if scene == "trusted":
            monkeypatch.setenv("GITHUB_ACTIONS", "true")
            monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_URL", f"{hub.url}/ci/id-token")
            monkeypatch.setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", hub.CI_REQUEST_TOKEN)
            return {"trusted_publisher": True}, "main"
        if scene == "propose again":
            push(versions[1], create_pr=True)
        return ({}, "main") if scene == "update" else ({"create_pr": True}, "refs/pr/1")

    return stage


def assert_published_once(hub, bundle, ref):
    assert published(hub, REPO, ref) == contents(bundle)
    assert len(own_commits(hub)) == 1
    assert len(hub.repo(REPO).pull_requests) == ref.startswith("refs/pr/")


def sweep(faults):
    """Each fault on each route. A diagonal of that, with every route and every fault, is in the quicker tier."""
    for number, case in enumerate(CASES):
        for position, fault in enumerate(faults):
            is_on_diagonal = position == number % len(faults)
            yield pytest.param(*case, fault, marks=pytest.mark.slow if is_on_diagonal else pytest.mark.exhaustive)


@pytest.mark.parametrize(("scene", "route", "fault"), list(sweep(FAULTS)))
def test_a_passing_fault_on_any_route_is_survived(hub, versions, stage, monkeypatch, scene, route, fault):
    options, ref = stage(scene)
    FAULTS[fault](hub, route)
    if "stall" in str(fault):
        monkeypatch.setenv("HUBTOK_HUB_TIMEOUT", "0.3")
    (outcome,) = push(versions[1], **options).repos
    assert (outcome.status, outcome.reasons) == ("unchanged" if scene == "propose again" else "pushed", [])
    assert not hub.faults
    assert outcome.commit == own_commits(hub)[0].oid
    assert_published_once(hub, versions[1], ref)


@pytest.mark.parametrize(("scene", "route", "status"), list(sweep([503, 401, 403])))
def test_a_lasting_fault_is_exit_3_and_the_next_run_finishes(hub, versions, stage, waits, scene, route, status):
    options, ref = stage(scene)
    hub.fail(route, status, html=status == 503, times=100)
    result = push(versions[1], **options)
    assert result.exit_code == 3
    assert "<html>" not in result.repos[0].reasons[0].message
    assert waits == ([1, 2, 4, 8, 16] if status == 503 else [])
    for commit in hub.repo(REPO).refs.values() if hub.repo(REPO) else ():
        assert published(hub, REPO, commit.oid) in ({}, *map(contents, versions))
    hub.faults.clear()
    assert push(versions[1], **options).ok
    assert_published_once(hub, versions[1], ref)


def test_every_route_that_a_push_uses_is_among_the_cases(hub, versions, stage):
    for scene in ROUTES:
        assert push(versions[1], **stage(scene)[0]).ok
    assert {request.route for request in hub.log} == {route for _, route in CASES}


@pytest.mark.parametrize("route", ["info", "preupload", "commit", "resolve"])
def test_a_page_that_is_not_the_hubs_is_retried_though_it_says_200(hub, versions, stage, route):
    stage("update")
    hub.fail(route, 200, html=True)
    assert push(versions[1]).ok
    assert_published_once(hub, versions[1], "main")


@pytest.mark.slow
@pytest.mark.parametrize("route", ["info", "preupload", "lfs_object", "commit"])
@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "86400"}, MAX_WAIT),
        ({"Retry-After": formatdate(time.time() + 86400, usegmt=True)}, MAX_WAIT),
        ({"Retry-After": "soon"}, 1),
        ({"RateLimit": '"api";r=0;t=42'}, 42),
    ],
    ids=["seconds", "a day", "a date", "nonsense", "RateLimit"],
)
def test_retry_after_is_honoured_up_to_a_cap(hub, versions, stage, waits, route, headers, wait):
    stage("new")
    hub.fail(route, 429, headers=headers)
    assert push(versions[1]).ok
    assert waits == [wait]


def test_a_server_that_never_answers_is_given_up_on(hub, bundle, monkeypatch):
    monkeypatch.setenv("HUBTOK_HUB_TIMEOUT", "0.1")
    hub.stall("info", times=100)
    (outcome,) = push(bundle).repos
    assert outcome.status == "failed"
    assert "no answer in 0.1 s" in outcome.reasons[0].message
    assert f"after {ATTEMPTS} attempts" in outcome.reasons[0].message


def test_a_stalled_commit_is_sent_again_under_its_parent(hub, versions, stage, monkeypatch):
    stage("update")
    monkeypatch.setenv("HUBTOK_HUB_TIMEOUT", "0.3")
    hub.stall("commit")
    assert push(versions[1]).ok
    assert_published_once(hub, versions[1], "main")


def test_a_stalled_pull_request_is_not_sent_again_since_it_may_yet_open(hub, versions, stage, monkeypatch):
    stage("propose")
    monkeypatch.setenv("HUBTOK_HUB_TIMEOUT", "0.3")
    hub.stall("commit")
    (outcome,) = push(versions[1], create_pr=True).repos
    assert (outcome.status, [request.route for request in hub.log].count("commit")) == ("failed", 1)
    assert "may have landed" in outcome.reasons[0].message


@pytest.mark.parametrize("route", ["preupload", "commit"])
def test_a_concurrent_writers_file_survives(hub, versions, stage, loaders, route):
    stage("update")
    hub.before(route, lambda: hub.seed(REPO, MODEL))
    assert push(versions[1]).ok
    assert published(hub).items() >= {"model.safetensors": b"weights", "README.md": MODEL["README.md"].encode()}.items()
    assert published(hub)["tokenizer.json"] == contents(versions[1])["tokenizer.json"]
    assert (len(own_commits(hub)), len(loaders.compared)) == (1, 2)


@pytest.mark.parametrize(
    ("scene", "route"),
    [("update", "preupload"), ("update", "commit"), ("propose", "discussions"), ("new", "create_repo")],
)
def test_a_concurrent_writer_who_changes_ids_is_not_overwritten(hub, versions, stage, tmp_path, scene, route):
    options, _ = stage(scene)
    theirs = contents(write_bundle(tmp_path / "theirs", symbols="ACTG", vocab='export = "vocab.json"'))
    hub.before(route, lambda: hub.seed(REPO, theirs))
    assert kinds(push(versions[1], **options).repos[0]) == [("ids", "--allow-id-changes")]
    assert (published(hub), own_commits(hub)) == (theirs, [])


@pytest.mark.parametrize("create_pr", [False, True])
def test_a_concurrent_writer_of_the_same_bundle_leaves_nothing_to_do(hub, bundle, create_pr):
    hub.seed(REPO, {})
    hub.before("preupload", lambda: hub.seed(REPO, contents(bundle)))
    assert push(bundle, create_pr=create_pr).ok
    assert (published(hub), own_commits(hub)) == (contents(bundle), [])


def test_a_refusal_after_a_lost_reply_says_that_the_commit_may_have_landed(hub, bundle, monkeypatch):
    hub.seed(REPO, {})
    hub.drop("commit")
    monkeypatch.setattr("hubtok.hub.repo.hub.sleep", lambda _: hub.seed(REPO, {"hubtok.toml": "# edited"}))
    (outcome,) = push(bundle).repos
    assert (outcome.status, len(own_commits(hub))) == ("refused", 1)
    assert "may have landed" in outcome.notes[-1]


def test_a_commit_that_is_not_as_sent_is_reported_and_not_tagged(hub, bundle, monkeypatch):
    apply = hub._apply
    monkeypatch.setattr(hub, "_apply", lambda *args: args[-1]["path"] == "hubtok.toml" or apply(*args))
    result = push(bundle, tag="v1")
    assert (result.exit_code, result.repos[0].status, kinds(result.repos[0])) == (1, "unverified", [("hash", None)])
    assert "refs/tags/v1" not in hub.repo(REPO).refs


CHILD = """
import sys, hubtok
from unittest.mock import patch
from hub.pushing.kit import Loaders
Loaders().install(lambda name, value: patch(name, value).start())
hubtok.push(sys.argv[1], **{options!r})
"""


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("scene", "route"), [("new", "create_repo"), ("new", "lfs_object"), ("new", "commit"), ("propose", "commit")]
)
def test_a_killed_push_is_finished_by_running_it_again(hub, versions, stage, scene, route):
    options, ref = stage(scene)
    hub.stall(route, applied=True)
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, "-c", CHILD.format(options=options), versions[1]], env=environment) as child:
        reached = hub.stalled.wait(60)
        child.kill()
    assert reached
    assert push(versions[1], **options).ok
    assert_published_once(hub, versions[1], ref)
