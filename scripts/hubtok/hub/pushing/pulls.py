"""Pull requests: finding the one that an earlier attempt or run opened, and telling its readers of an update."""

from itertools import islice
from typing import NamedTuple

from hubtok.hub.pushing.plan import Plan
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.result import Outcome
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.hub_errors import HubError, RevisionMissing
from hubtok.hub.repo.snapshot import Snapshot

MAX_SEARCHED = 50
_NEWEST_REFS = 5


class PullRequest(NamedTuple):
    number: int
    commit: str


def find_pull_request(hub: Hub, head: Snapshot, branch: str, plan: Plan, *, was_sent: bool) -> PullRequest | None:
    """An open pull request to `branch` that does what `plan` does, and nothing else.

    `was_sent` says that one may just have been opened. The list of discussions may lack that, so the refs are read too.
    """
    numbers = _open_numbers(hub, head.repo_id)
    if was_sent:
        numbers += _newest_numbers(hub, head.repo_id)
    may_change = {*plan.contents, *plan.deleted, ".gitattributes"}
    for number in dict.fromkeys(numbers):
        try:
            tip = hub.snapshot(head.repo_id, f"refs/pr/{number}")
        except RevisionMissing:
            continue
        if plan.unfulfilled_in(Published.on_hub(hub, tip, subfolder=None)):
            continue
        if target_branch(hub, head.repo_id, number) not in (branch, f"refs/heads/{branch}"):
            continue
        if _changed_names(hub, head, tip) <= may_change:
            return PullRequest(number, tip.commit)
    return None


def url_of(hub: Hub, repo_id: str, number: int) -> str:
    return f"{hub.endpoint}/{repo_id}/discussions/{number}"


def report_update(hub: Hub, repo_id: str, ref: str, outcome: Outcome) -> None:
    """The first comment of a pull request describes its first commit. A later commit gets a comment of its own."""
    number = int(ref.removeprefix("refs/pr/"))
    outcome.pull_request = url_of(hub, repo_id, number)
    description = outcome.description
    if outcome.status != "pushed" or description is None:
        return
    try:
        hub.once(f"comment on pull request {number}", lambda: hub.api.comment_discussion(repo_id, number, description))
    except HubError as error:
        outcome.notes.append(f"{error} The commit's message says the same.")


def _open_numbers(hub: Hub, repo_id: str) -> list[int]:
    def request() -> list[int]:
        found = hub.api.get_repo_discussions(repo_id, discussion_type="pull_request", discussion_status="open")
        return [pull.num for pull in islice(found, MAX_SEARCHED)]

    return hub.call(f"list the pull requests of {repo_id}", request)


def _newest_numbers(hub: Hub, repo_id: str) -> list[int]:
    """The numbers of the last few pull requests, open or not, by the repo's refs."""

    def request() -> list[int]:
        refs = hub.api.list_repo_refs(repo_id, include_pull_requests=True).pull_requests or []
        numbers = [int(ref.ref.removeprefix("refs/pr/")) for ref in refs]
        return sorted(numbers, reverse=True)[:_NEWEST_REFS]

    return hub.call(f"list the refs of {repo_id}", request)


def target_branch(hub: Hub, repo_id: str, number: int) -> str | None:
    """The branch that a pull request is for, if it is open."""
    details = hub.call(
        f"read pull request {number} of {repo_id}", lambda: hub.api.get_discussion_details(repo_id, number)
    )
    if details.status not in ("open", "draft"):
        return None
    return details.target_branch


def _changed_names(hub: Hub, head: Snapshot, tip: Snapshot) -> set[str]:
    """The files that `tip` changed since it left the branch."""
    base = _last_common_commit(hub, head, tip)
    names = {*base.files, *tip.files}
    return {name for name in names if base.files.get(name) != tip.files.get(name)}


def _last_common_commit(hub: Hub, head: Snapshot, tip: Snapshot) -> Snapshot:
    """It is `head` if the two have no commit in common."""
    on_branch = set(_history(hub, head))
    common = [commit for commit in _history(hub, tip) if commit in on_branch]
    if not common or common[0] == head.commit:
        return head
    return hub.snapshot(head.repo_id, common[0])


def _history(hub: Hub, snapshot: Snapshot) -> list[str]:
    """Its commits, the newest first."""
    repo_id = snapshot.repo_id
    commits = hub.call(
        f"read the history of {repo_id}", lambda: hub.api.list_repo_commits(repo_id, revision=snapshot.commit)
    )
    return [commit.commit_id for commit in commits]
