"""A repo's branches and tags: whether a push may use the names that it was given, and creating them."""

from typing import NamedTuple

from huggingface_hub import GitRefs

from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options
from hubtok.hub.pushing.plan import Plan
from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.hub_errors import HubError, Transient
from hubtok.hub.repo.snapshot import Snapshot


class _Refs(NamedTuple):
    branches: set[str]
    tags: set[str]


def objections_to_refs(hub: Hub, head: Snapshot, plan: Plan, options: Options, *, has_branch: bool) -> list[Reason]:
    """Why --revision or --tag cannot be used. `has_branch` says that the Hub found something under --revision."""
    revision = options.revision
    tag = options.tag
    revision_may_be_no_branch = has_branch and revision != DEFAULT_BRANCH and not options.revision_is_pull_request
    if tag is None and not revision_may_be_no_branch:
        return []
    refs = _list_refs(hub, head.repo_id)
    reasons = []
    if has_branch and revision not in refs.branches:
        reasons.append(Reason("revision", f"--revision {revision} names a tag or a commit. Give a branch."))
    if tag in refs.branches:
        reasons.append(Reason("tag", f"--tag {tag} is the name of a branch. Choose another."))
    elif tag in refs.tags:
        tagged = hub.snapshot(head.repo_id, tag).commit
        is_right_already = tagged == head.commit and plan.is_empty
        if not is_right_already:
            reasons.append(Reason("tag", f"The tag {tag} points at {tagged} already. Choose another: tags never move."))
    return reasons


def create_branch(hub: Hub, repo_id: str, branch: str, commit: str) -> None:
    hub.once(
        f"create the branch {branch} of {repo_id}",
        lambda: hub.api.create_branch(repo_id, branch=branch, revision=commit),
    )


def create_tag(hub: Hub, repo_id: str, tag: str, commit: str) -> None:
    """A tag that exists is never moved. Raises HubError if it points at another commit."""

    def create_unless_present() -> None:
        if tag not in _list_refs(hub, repo_id).tags:
            hub.once(f"tag {repo_id}", lambda: hub.api.create_tag(repo_id, tag=tag, revision=commit))

    hub.repeat(create_unless_present)
    tagged = hub.snapshot(repo_id, tag).commit
    if tagged != commit:
        raise HubError(f"The commit landed, but someone has meanwhile pointed the tag {tag} at {tagged}.")


def _list_refs(hub: Hub, repo_id: str) -> _Refs:
    def request() -> GitRefs:
        refs = hub.api.list_repo_refs(repo_id)
        if not refs.branches:
            raise Transient("the reply names no branch, so it may lack tags too")
        return refs

    refs = hub.call(f"list the refs of {repo_id}", request)
    return _Refs(branches={branch.name for branch in refs.branches}, tags={tag.name for tag in refs.tags})
