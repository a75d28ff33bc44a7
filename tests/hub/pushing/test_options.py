"""Branches, tags, pull requests, dry runs, tokens, and several bundles at once."""

import json

import pytest

from hub.pushing.kit import MODEL, REPO, contents, kinds, own_commits, published, write_bundle, writes
from hubtok import push

pytestmark = pytest.mark.usefixtures("loaders")


def test_a_missing_branch_is_created_from_main(hub, bundle):
    main = hub.seed(REPO, {"model.safetensors": b"w"})
    assert push(bundle, revision="feature/é").ok
    assert published(hub, REPO, "feature/é") == {**contents(bundle), "model.safetensors": b"w"}
    assert hub.commits(REPO)[0].oid == main


def test_a_refused_push_creates_no_branch(hub, bundle):
    hub.seed(REPO, contents(bundle))
    assert push(write_bundle(bundle, symbols="ACTG"), revision="next").exit_code == 1
    assert not writes(hub)


def test_a_tag_is_not_a_branch(hub, bundle):
    push(bundle, tag="v1")
    assert kinds(push(bundle, revision="v1").repos[0]) == [("revision", None)]


def test_private_creates_a_private_repo_and_refuses_a_public_one(hub, bundle):
    assert push(bundle, private=True).ok
    assert hub.repo(REPO).private
    hub.seed("org/public", {})
    assert kinds(push(bundle, repo_id="org/public", private=True).repos[0]) == [("private", None)]
    assert not published(hub, "org/public")


def test_a_tag_is_set_once_and_never_moved(hub, bundle):
    (first,) = push(bundle, tag="v1").repos
    assert (first.tag, hub.commits(REPO, "v1")[0].oid) == ("v1", first.commit)
    hub.log.clear()
    assert push(bundle, tag="v1").ok
    assert kinds(push(write_bundle(bundle, special='"<s>" = 6'), tag="v1").repos[0]) == [("tag", None)]
    assert not writes(hub)


def test_the_tag_goes_to_the_pushed_commit_though_the_head_moves_on(hub, bundle):
    hub.before("tag", lambda: hub.seed(REPO, MODEL))
    assert push(bundle, tag="v1").ok
    assert published(hub, REPO, "v1") == contents(bundle)


def test_a_tag_taken_during_the_push_is_a_failure(hub, bundle):
    start = hub.seed(REPO, {})
    hub.before("tag", lambda: hub.repo(REPO).refs.update({"refs/tags/v1": hub.repo(REPO).at(start)}))
    (outcome,) = push(bundle, tag="v1").repos
    assert (outcome.status, outcome.tag, outcome.commit) == ("failed", None, own_commits(hub)[0].oid)


def test_create_pr_opens_one_pull_request_however_often_it_runs(hub, bundle):
    hub.seed(REPO, MODEL)
    first = push(bundle, create_pr=True).repos[0]
    hub.seed(REPO, {"later.txt": "x"})
    second = push(bundle, create_pr=True).repos[0]
    assert first.pull_request == second.pull_request == f"{hub.url}/{REPO}/discussions/1"
    assert (first.status, second.status, len(own_commits(hub))) == ("pushed", "unchanged", 1)
    assert "hubtok.lock" not in published(hub)


@pytest.mark.parametrize("mismatch", ["closed", "another branch", "holds more", "holds less"])
def test_another_pull_request_is_not_taken_for_ours(hub, bundle, mismatch):
    hub.seed(REPO, {})
    push(bundle, create_pr=True, revision="next" if mismatch == "another branch" else "main")
    if mismatch == "closed":
        hub.repo(REPO).pull_requests[0].status = "closed"
    elif mismatch.startswith("holds"):
        hub.seed(REPO, {"extra.py": "x"} if mismatch == "holds more" else {"hubtok.toml": None}, branch="refs/pr/1")
    assert push(bundle, create_pr=True).repos[0].pull_request.endswith("/discussions/2")


def test_a_pull_request_needs_no_right_to_write_and_can_be_added_to(hub, bundle):
    hub.seed("stranger/dna", {})
    assert push(bundle, repo_id="stranger/dna", create_pr=True).ok
    hub.seed(REPO, {})
    push(bundle, create_pr=True)
    assert push(write_bundle(bundle, special='"<s>" = 6'), revision="refs/pr/1").ok
    assert published(hub, REPO, "refs/pr/1") == contents(bundle)


def test_a_dry_run_prints_the_plan_with_no_token_and_writes_nothing(hub, bundle, cli, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    hub.seed(REPO, contents(write_bundle(bundle, vocab='export = "vocab.json"')))
    run = cli("push", write_bundle(bundle), "--dry-run", "--tag", "v1", "--revision", "next")
    assert run.code == 0
    assert all(text in run.out for text in ("delete vocab.json", "change hubtok.toml", "tagged v1", "next would be"))
    assert {(request.method, request.token) for request in hub.log} == {("GET", None)}
    assert cli("push", write_bundle(bundle, symbols="ACTG"), "--dry-run").code == 1


@pytest.mark.parametrize("exists", [False, True])
def test_an_anonymous_dry_run_cannot_tell_missing_from_private(hub, bundle, cli, monkeypatch, exists):
    monkeypatch.setenv("HF_TOKEN", "")
    hub.seed(REPO if exists else "org/other", {}, private=True)
    run = cli("push", bundle, "--dry-run")
    assert (run.code, writes(hub)) == (0, [])
    assert "missing or private; not compared" in run.out


@pytest.mark.parametrize("token", ["", "hf_fake_read"])
def test_a_dry_run_names_the_gate_of_a_repo_that_it_cannot_read(hub, bundle, monkeypatch, token):
    monkeypatch.setenv("HF_TOKEN", token)
    hub.seed(REPO, MODEL)
    hub.gated.add(REPO)
    (outcome,) = push(bundle, dry_run=True).repos
    assert (outcome.status, "gated" in outcome.notes[0], "not compared" in outcome.notes[0]) == ("planned", True, True)


@pytest.mark.parametrize(("exists", "flags"), [(False, ()), (True, ("--json",)), (True, ("--create-pr",))])
@pytest.mark.parametrize(
    ("token", "word"),
    [
        (None, "missing"),
        ("", "empty"),
        (" \n", "empty"),
        ("hf_revoked", "wrong"),
        ("hf_é x", "wrong"),
        ("hf_fake_read", "read-only"),
    ],
)
def test_a_bad_token_is_exit_3_and_the_message_says_which(hub, bundle, cli, monkeypatch, token, word, exists, flags):
    monkeypatch.delenv("HF_TOKEN")
    if token is not None:
        monkeypatch.setenv("HF_TOKEN", token)
    hub.seed(REPO if exists else "org/other", {})
    run = cli("push", bundle, *flags)
    assert run.code == 3
    assert f"access token is {word}" in run.err
    assert "hf_" not in run.out + run.err
    assert not (hub.repo(REPO) and own_commits(hub))


def test_the_token_of_hf_auth_login_is_used(hub, bundle, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "token").write_text(hub.WRITE_TOKEN + "\n")
    assert push(bundle).ok


def test_the_token_is_not_printed_though_the_hub_echoes_it(hub, bundle, cli):
    hub.fail("commit", 500, message=f"bad {hub.WRITE_TOKEN}")
    hub.fail("commit", 400, message=f"bad {hub.WRITE_TOKEN}")
    run = cli("push", bundle, "--json")
    assert (run.code, run.err.count("bad <token>")) == (3, 2)
    assert hub.WRITE_TOKEN not in run.out + run.err


def test_trusted_publishers_gives_each_repo_its_own_token(hub, bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_OIDC_ID_TOKEN", hub.OIDC_ID_TOKEN)
    others = [write_bundle(tmp_path / name) for name in ("missing", "rna")]
    for name in ("dna", "rna"):
        hub.seed(f"org/{name}", {})
    result = push([bundle, *others], namespace="org", trusted_publisher=True)
    assert [repo.status for repo in result.repos] == ["pushed", "failed", "pushed"]
    assert "The repo must exist" in result.repos[1].reasons[0].message
    assert len({request.token for request in hub.log if request.route == "commit"} - {hub.WRITE_TOKEN}) == 2


def test_trusted_publishers_outside_ci_says_what_is_missing(bundle, cli):
    run = cli("push", bundle, "--trusted-publisher")
    assert run.code == 3
    assert "id-token: write" in run.err


def test_a_card_that_the_hub_rejects_leaves_the_repo_as_it_was(hub, bundle):
    (outcome,) = push(write_bundle(bundle, hub='license = "openrail"')).repos
    assert "unknown license openrail" in outcome.reasons[0].message
    assert hub.repo(REPO) is None


def test_one_repos_failure_does_not_stop_the_rest(hub, tmp_path, cli, monkeypatch):
    for name in "abc":
        write_bundle(tmp_path / "bundles" / name)
    monkeypatch.chdir(tmp_path)
    hub.fail("create_repo", 400)
    hub.seed("org/b", {"chat_template.jinja": "x"})
    run = cli("push", "--namespace", "org")
    assert run.code == 3
    assert run.out.endswith("3 bundles: 1 failed, 1 refused, 1 pushed\n")
    assert published(hub, "org/c") == contents(tmp_path / "bundles" / "c")


def test_json_and_message(hub, bundle, cli, monkeypatch):
    monkeypatch.chdir(bundle)
    run = cli("push", "--namespace", "user", "--message", 'Say "é" $(x)\r\n\r\nBecause.', "--json")
    (commit,) = own_commits(hub, "user/dna")
    assert (commit.title, commit.description) == ('Say "é" $(x)', "Because.")
    result = json.loads(run.out)
    assert (run.code, result["ok"], result["dry_run"]) == (0, True, False)
    assert (result["repos"][0]["commit"], result["repos"][0]["added"]) == (commit.oid, sorted(contents(bundle)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--repo-id", "dna"], "not a repo id"),
        (["--repo-id", "org/a--b"], "not a repo id"),
        (["--repo-id", "org/../x"], "not a repo id"),
        (["--repo-id", ""], "not a repo id"),
        (["--namespace", ""], "not a repo id"),
        (["--repo-id", "a/b", "--namespace", "a"], "exclude each other"),
        (["--repo-id", "a/b", "twin"], "names one repo"),
        (["twin"], "would both go to"),
        (["--tag", "v 1"], "cannot name"),
        (["--tag", ""], "cannot name"),
        (["--tag", "main"], "the branch's name"),
        (["--revision", "a" * 40], "cannot name"),
        (["--revision", "../x"], "cannot name"),
        (["--tag", "v1", "--create-pr"], "not merged"),
        (["--message", " "], "is empty"),
    ],
)
def test_bad_usage_is_exit_2_before_any_request(hub, bundle, cli, monkeypatch, arguments, words):
    monkeypatch.chdir(write_bundle(bundle.parent / "twin", repo_id="ORG/dna").parent)
    run = cli("push", bundle, *arguments)
    assert (run.code, hub.log) == (2, [])
    assert words in run.err


def test_a_bundle_with_no_repo_says_how_to_name_one(bundle, cli):
    spec = bundle / "hubtok.toml"
    spec.write_text(spec.read_text().replace("repo_id", "# repo_id"))
    run = cli("push", bundle)
    assert run.code == 2
    assert "hub.repo_id" in run.err
