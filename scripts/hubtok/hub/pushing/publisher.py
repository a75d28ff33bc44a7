"""Publish one bundle to one repo.

Each attempt reads the head, plans against it and makes one guarded commit. No write is ever repeated blindly: after
a failure the next attempt reads the repo again, and so sees a commit or pull request whose reply was lost.
"""

import os
from typing import NamedTuple

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete

from hubtok.files import CARD, SPEC_NAME
from hubtok.hub.pushing.description import commit_message, describe, snippet
from hubtok.hub.pushing.guard import Judgement, judge
from hubtok.hub.pushing.loading import faults_after_push
from hubtok.hub.pushing.options import DEFAULT_BRANCH, Options
from hubtok.hub.pushing.package import Package
from hubtok.hub.pushing.plan import Plan, placed
from hubtok.hub.pushing.published import Published
from hubtok.hub.pushing.pulls import find_pull_request, report_update, target_branch, url_of
from hubtok.hub.pushing.refs import create_branch, create_tag, objections_to_refs
from hubtok.hub.pushing.result import Outcome, Reason
from hubtok.hub.repo.hub import Hub
from hubtok.hub.repo.hub_errors import Gated, HubError, RepoMissing, RevisionMissing, Transient
from hubtok.hub.repo.snapshot import Snapshot
from hubtok.hub.repo.subfolders import ROOT
from hubtok.progress import Progress

_STATUSES_OF_A_REJECTED_COMMIT = (409, 412, 429)  # After any other failure, the commit may have landed.


class _Base(NamedTuple):
    """The commit to plan against: the head of the branch, or that of main if there is no such branch yet."""

    head: Snapshot
    has_branch: bool


class _Refused(Exception):
    """There is a reason not to go on that no plan shows."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def push_to_hub(repo_id: str, package: Package, options: Options, outcome: Outcome, say: Progress) -> None:
    """Fills in `outcome` as it goes, so that a failure still tells what was done. Raises HubError."""
    if options.trusted_publisher:
        hub = Hub.connect(say, publisher_of=repo_id)
    else:
        hub = Hub.connect(say)
    if hub.anonymous and not options.dry_run:
        raise _missing_token()
    _Publisher(hub, repo_id, package, options, outcome).run()


def _missing_token() -> HubError:
    if "HF_TOKEN" in os.environ:
        return HubError("The access token is empty: HF_TOKEN is set to nothing, as an unset CI secret gives. Set it.")
    return HubError("The access token is missing. Set HF_TOKEN to a token that may write, or run `hf auth login`.")


class _Publisher:
    def __init__(self, hub: Hub, repo_id: str, package: Package, options: Options, outcome: Outcome) -> None:
        self.hub = hub
        self.package = package
        self.options = options
        self.outcome = outcome
        self.repo_id = repo_id
        self._judged_by_commit: dict[str, Judgement] = {}
        self._plan = Plan()  # That of the last attempt.
        self._unanswered: Plan | None = None  # The plan of a commit that was sent and got no clear reply.
        self._may_still_land = False  # Whether the Hub may still be working on that commit.

    def run(self) -> None:
        try:
            self.hub.repeat(self._attempt)
        except _Refused as refusal:
            self.outcome.status = "refused"
            self.outcome.reasons = [refusal.reason]
        except HubError as error:
            if self.options.dry_run and self._hides_the_repo(error):
                self._foresee_unseen(error)
                return
            message = str(error)
            if error.status == 403:
                message += f" {self._advice_on_rights()}"
            if self._unanswered:
                message += " The commit may have landed, whole. Pushing again is safe: it looks first."
            raise HubError(message, error.status) from None
        if self.outcome.commit:
            self._verify_and_tag(self.outcome.commit)
            if self.options.revision_is_pull_request:
                report_update(self.hub, self.repo_id, self.options.revision, self.outcome)
        elif self._unanswered:
            self.outcome.notes.append(
                "An earlier attempt got no clear reply, and may have landed. See the repo's history."
            )

    def _advice_on_rights(self) -> str:
        cause = f"The access token is read-only, or has no right to write to {self.repo_id}."
        if self.options.revision_is_pull_request:
            return f"{cause} If someone else opened that pull request, open your own with --create-pr."
        if self.options.create_pr:
            return f"{cause} Use one that may open pull requests."
        return f"{cause} Use one that has. If the repo is someone else's, add --create-pr to propose the change."

    def _hides_the_repo(self, error: HubError) -> bool:
        if isinstance(error, RepoMissing | Gated):
            return True
        return self.hub.anonymous and error.status == 401

    def _attempt(self) -> None:
        base = self._survey()
        judgement = self._judge(base.head)
        plan = judgement.plan
        if self._unanswered and plan.is_empty:  # The earlier commit landed, and the outcome tells what that one did.
            self.outcome.reasons = list(judgement.reasons)
        else:
            self._record(judgement)
        self.outcome.reasons += self._repo_reasons(base, plan)
        if self.outcome.reasons:
            self.outcome.status = "refused"
        elif self.options.dry_run:
            self._foresee(base, plan)
        else:
            self._carry_out(base, plan)

    def _survey(self) -> _Base:
        """Read the repo, which is created if it is missing. Only a dry run leaves a repo missing."""
        try:
            base = self._read_base()
        except RepoMissing:
            if not self.hub.anonymous:
                self._check_before_creating()
            if self.options.dry_run:
                raise
            return self._create_repo()
        self._check_right_to_write()
        return base

    def _read_base(self) -> _Base:
        try:
            return _Base(self.hub.snapshot(self.repo_id, self.options.revision), has_branch=True)
        except RevisionMissing:
            if self.options.revision_is_pull_request:
                raise
            return _Base(self.hub.snapshot(self.repo_id, DEFAULT_BRANCH), has_branch=False)

    def _create_repo(self) -> _Base:
        private = None  # This leaves the choice to the owner's settings on the Hub.
        if self.options.private:
            private = True
        self.hub.once(f"create {self.repo_id}", lambda: self.hub.api.create_repo(self.repo_id, private=private))
        try:
            return self._read_base()
        except RepoMissing:
            raise Transient(f"{self.repo_id} was created, but cannot be read yet.") from None

    def _check_right_to_write(self) -> None:
        if self.options.dry_run or self.options.is_for_pull_request:
            return
        if self.hub.is_trusted_publisher:  # Nothing says that the Hub answers this question for such a token.
            return
        self.hub.call(f"write to {self.repo_id}", lambda: self.hub.api.auth_check(self.repo_id, write=True))

    def _check_before_creating(self) -> None:
        """A repo that is created and then gets no commit would be left behind."""
        if self.options.is_for_pull_request:
            message = f"{self.repo_id} does not exist, and a pull request needs a repo that does. Check its name."
            raise _Refused(Reason("missing", message))
        if CARD in placed(self.package, self.options.subfolder or ROOT):
            self._check_card()

    def _check_card(self) -> None:
        """The client asks this only when it commits, by when a new repo or branch would be there."""
        objection = self.hub.objection_to_card(self.package.files[CARD].decode())
        if objection:
            raise _Refused(Reason("card", f"The card's metadata is refused: {objection}. Mend [hub] in {SPEC_NAME}."))

    def _judge(self, head: Snapshot) -> Judgement:
        """The guards are slow, so they run once for each head, however many attempts there are."""
        if head.commit not in self._judged_by_commit:
            published = Published.on_hub(self.hub, head, self.options.subfolder)
            judgement = judge(self.package, published, self.options, self.hub.progress, merged_into=self._merged_into())
            self._judged_by_commit[head.commit] = judgement
        return self._judged_by_commit[head.commit]

    def _merged_into(self) -> Published | None:
        """The branch of the pull request that is being updated."""
        if not self.options.revision_is_pull_request:
            return None
        branch = target_branch(self.hub, self.repo_id, int(self.options.revision.removeprefix("refs/pr/")))
        if branch is None:
            message = f"{self.options.revision} is merged or closed. Open another pull request with --create-pr."
            raise _Refused(Reason("revision", message))
        head = self.hub.snapshot(self.repo_id, branch.removeprefix("refs/heads/"))
        return Published.on_hub(self.hub, head, self.options.subfolder)

    def _repo_reasons(self, base: _Base, plan: Plan) -> list[Reason]:
        """Objections that come from the repo's settings and refs, not from its files."""
        reasons = []
        if self.options.private and not base.head.private:
            reasons.append(Reason("private", "The repo is public. Make it private in its settings, or drop --private."))
        reasons += objections_to_refs(self.hub, base.head, plan, self.options, has_branch=base.has_branch)
        return reasons

    def _record(self, judgement: Judgement) -> None:
        self._plan = judgement.plan
        judgement.record_in(self.outcome)
        if self.options.is_for_pull_request and not judgement.plan.is_empty and not judgement.reasons:
            self.outcome.description = describe(self.package, judgement, self.options)

    def _foresee(self, base: _Base, plan: Plan) -> None:
        if plan.is_empty and base.has_branch:
            self.outcome.status = "unchanged"
        else:
            self.outcome.status = "planned"
        if not base.has_branch:
            self.outcome.notes.append(f"The branch {self.options.revision} would be created from {DEFAULT_BRANCH}.")
        if self.options.tag:
            self.outcome.notes.append(f"The commit would be tagged {self.options.tag}.")
        if self.options.create_pr and not plan.is_empty:
            self.outcome.notes.append("The commit would be proposed in a pull request.")

    def _foresee_unseen(self, error: HubError) -> None:
        if isinstance(error, Gated):
            state = "gated, and its files cannot be read without access to it; not compared"
        elif self.hub.anonymous:
            state = "missing or private; not compared"
        else:
            state = "missing; it would be created"
        self.outcome.added = sorted(placed(self.package, self.options.subfolder or ROOT))
        self.outcome.notes = [f"The repo is {state}."]
        self.outcome.status = "planned"

    def _carry_out(self, base: _Base, plan: Plan) -> None:
        if not base.has_branch:
            if CARD in self.outcome.added or CARD in self.outcome.changed:
                self._check_card()
            create_branch(self.hub, self.repo_id, self.options.revision, base.head.commit)
        if plan.is_empty:
            self._settle(base.head.commit, changed=self._unanswered is not None)
        elif self.options.create_pr:
            self._propose(base.head, plan)
        else:
            self._commit(base.head, plan)

    def _propose(self, head: Snapshot, plan: Plan) -> None:
        was_sent = self._unanswered is not None
        found = find_pull_request(self.hub, head, self.options.revision, plan, was_sent=was_sent)
        if found:
            self.outcome.pull_request = url_of(self.hub, self.repo_id, found.number)
            self._settle(found.commit, changed=was_sent)
        elif self._may_still_land:
            raise Transient(f"The pull request sent to {self.repo_id} has not appeared, and a second is not sent.")
        else:
            self._commit(head, plan)

    def _commit(self, head: Snapshot, plan: Plan) -> None:
        options = self.options
        # New objects for each attempt: they remember what the repo held, and stale ones are silently dropped.
        additions = [CommitOperationAdd(path, plan.contents[path]) for path in plan.uploads]
        deletions = [CommitOperationDelete(path, is_folder=False) for path in plan.deleted]
        ignored = self.hub.preupload(self.repo_id, additions, options.revision, options.create_pr)
        if options.create_pr:  # The Hub takes a pull request whose parent is no longer the head, so look again.
            current_head = self._read_base().head
            if current_head.commit != head.commit:
                raise self._changed_meanwhile()
        if ignored:
            fix = "Exempt each with a line such as !NAME in the repo's .gitignore."
            raise _Refused(Reason("gitignore", f"The Hub would leave out {', '.join(ignored)}. {fix}"))
        info = self._send(head, plan, [*additions, *deletions])
        if options.create_pr and not info.pr_url:  # The client found nothing to send, so the branch has moved.
            raise self._changed_meanwhile()
        self.outcome.pull_request = info.pr_url
        self._settle(info.oid, changed=True)

    def _send(
        self, head: Snapshot, plan: Plan, operations: list[CommitOperationAdd | CommitOperationDelete]
    ) -> CommitInfo:
        """Send the commit once. If the reply is not clear, remember that for the next attempt."""
        title, description = commit_message(self.package, plan, self.options, self.outcome.description)

        def request() -> CommitInfo:
            return self.hub.api.create_commit(
                self.repo_id,
                operations,
                commit_message=title,
                commit_description=description,
                revision=self.options.revision,
                create_pr=self.options.create_pr,
                parent_commit=head.commit,
            )

        try:
            return self.hub.once(f"commit to {self.repo_id}", request)
        except Transient as error:
            if error.status not in _STATUSES_OF_A_REJECTED_COMMIT:
                self._unanswered = plan
                self._may_still_land = error.pending
            raise

    def _changed_meanwhile(self) -> Transient:
        return Transient(f"{self.repo_id} changed during the push.", 412, wait=0)

    def _settle(self, commit: str, *, changed: bool) -> None:
        if changed:
            self.outcome.status = "pushed"
        else:
            self.outcome.status = "unchanged"
        self.outcome.commit = commit
        self.outcome.url = f"{self.hub.endpoint}/{self.repo_id}/commit/{commit}"

    def _verify_and_tag(self, commit: str) -> None:
        """Check the commit as its users will get it, and only then tag it."""
        self.hub.progress(f"Checking {self.repo_id} at {commit}")
        published = Published.on_hub(self.hub, self.hub.snapshot(self.repo_id, commit), self.options.subfolder)
        faults = faults_after_push(self.package, self._plan, published)
        if faults:
            self.outcome.status = "unverified"
            self.outcome.reasons = faults
            return
        if self.options.tag:
            create_tag(self.hub, self.repo_id, self.options.tag, commit)
            self.outcome.tag = self.options.tag
        self.outcome.snippet = snippet(self.package, self.repo_id, revision=commit, subfolder=self.options.subfolder)
