"""The loopback Hub's routes: what it answers to each request. Tests use it through `FakeHub`, in fakehub.py."""

import base64
import json
import re
import threading
from fnmatch import fnmatchcase
from urllib.parse import parse_qs, unquote

from fakegit import LFS_RULE, Blob, HubError, Repo

REPO = r"(?P<repo_id>[^/]+/[^/]+)"
API = "/api/models/" + REPO
REV = r"(?P<rev>[^/]+)"
ROUTES = {  # name: (methods, path); served by Routes._<name>
    "create_repo": ("POST", "/api/repos/create"),
    "oidc": ("POST", "/oauth/token"),
    "id_token": ("GET", "/ci/id-token"),
    "discussions": ("GET", f"{API}/discussions"),
    "discussion": ("GET", f"{API}/discussions/(?P<number>[0-9]+)"),
    "comment": ("POST", f"{API}/discussions/(?P<number>[0-9]+)/comment"),
    "auth_check": ("GET", f"{API}/auth-check(?P<write>/write)?"),
    "validate_yaml": ("POST", "/api/validate-yaml"),
    "info": ("GET", f"{API}(?:/revision/{REV})?"),
    "tree": ("GET", f"{API}/tree/{REV}(?:/(?P<folder>.+))?"),
    "paths_info": ("POST", f"{API}/paths-info/{REV}"),
    "refs": ("GET", f"{API}/refs"),
    "commits": ("GET", f"{API}/commits/{REV}"),
    "preupload": ("POST", f"{API}/preupload/{REV}"),
    "commit": ("POST", f"{API}/commit/{REV}"),
    "branch": ("POST", f"{API}/branch/{REV}"),
    "tag": ("POST", f"{API}/tag/{REV}"),
    "lfs_batch": ("POST", rf"/{REPO}\.git/info/lfs/objects/batch"),
    "lfs_object": ("PUT", "/lfs/(?P<oid>[0-9a-f]{64})"),
    "resolve": ("GET HEAD", f"/{REPO}/resolve/{REV}/(?P<path>.+)"),
}
LICENSES = {"apache-2.0", "mit", "bsd-3-clause", "cc-by-4.0", "cc-by-nc-4.0", "other", "unknown"}
PAGE = 1000  # The files that one reply lists.
DATE = "2026-01-01T00:00:00.000Z"


class Routes:
    """A route returns its content, or (status, content, headers). It raises HubError to refuse."""

    USER = "user"
    ORG = "org"  # Only these two namespaces can be written to.
    WRITE_TOKEN = "hf_fake_write"
    OTHERS_TOKEN = "hf_fake_other"  # It may write too, and is another person's.
    READ_TOKEN = "hf_fake_read"
    OIDC_ID_TOKEN = "fake-id-token"
    CI_REQUEST_TOKEN = "fake-ci-request-token"

    def __init__(self, lfs_threshold):
        self.lfs_threshold = lfs_threshold
        self.url = None  # It is set once the server listens.
        self.gated = set()  # The ids of the repos whose files only WRITE_TOKEN may download.
        self._repos = {}
        self._objects = {}
        self._lock = threading.RLock()
        # Each has a pattern of the repos it may write to.
        self._tokens = {self.WRITE_TOKEN: "*", self.OTHERS_TOKEN: "*", self.READ_TOKEN: ""}

    def _dispatch(self, request, args):
        try:
            if request.route is None:
                raise HubError(501, f"FakeHub has no route {request.method} {request.path}")
            if request.token not in (None, *self._tokens) and request.route != "id_token":
                raise HubError(401, "Invalid credentials in Authorization header")
            with self._lock:
                if "repo_id" in args:
                    args["repo"] = self._visible(request, args.pop("repo_id"))
                reply = getattr(self, "_" + request.route)(request, **args)
            if isinstance(reply, tuple):
                return reply
            return 200, reply, {}
        except HubError as error:
            return error.reply
        except (KeyError, ValueError, TypeError) as error:
            return HubError(400, f"Malformed request: {error!r}").reply

    def _visible(self, request, repo_id):
        repo = self._repos.get(repo_id.lower())
        scope = self._tokens.get(request.token)
        if repo is None or (repo.private and scope not in ("*", "", repo_id.lower())):
            # The client maps a bare 401 to RepositoryNotFoundError only on https, hence the code.
            raise HubError(404 if request.token else 401, "Repository not found", "RepoNotFound")
        return repo

    def _may_write(self, request, repo_id, pull_request=False):
        if request.token is None:
            raise HubError(401, "Invalid username or password.")
        member = pull_request or request.flag("create_pr") or repo_id.split("/")[0].lower() in (self.USER, self.ORG)
        if not (member and fnmatchcase(repo_id.lower(), self._tokens[request.token])):
            raise HubError(403, f"This token cannot write to {repo_id}")

    @staticmethod
    def _is_own_pull_request(request, repo, rev):
        return any(rev == f"refs/pr/{pr.number}" and pr.author == request.token for pr in repo.pull_requests)

    def _wants_lfs(self, head, path, size):
        tracked = any(fnmatchcase(path, pattern) for pattern in head.patterns(".gitattributes", "filter=lfs"))
        return size > 0 and (tracked or size > self.lfs_threshold)

    @staticmethod
    def _entries(commit):
        folders = {path[:i] for path in commit.files for i, char in enumerate(path) if char == "/"}
        return [{"type": "directory", "path": path, "oid": "0" * 40} for path in sorted(folders)] + [
            {"type": "file", "path": path, **blob.describe("oid", "oid")} for path, blob in sorted(commit.files.items())
        ]

    def _id_token(self, request):
        """Stands for the CI provider, which gives a job its identity."""
        if request.token != self.CI_REQUEST_TOKEN:
            raise HubError(401, "Not a CI job")
        return {"value": self.OIDC_ID_TOKEN}

    def _oidc(self, request):
        """Trusted Publishers: the token it returns can write to one existing repo."""
        resource = request.json()["resource"].lower()
        if request.json()["subject_token"] != self.OIDC_ID_TOKEN or resource not in self._repos:
            raise HubError(400, "invalid_grant", error_description="No trusted publisher matches this ref")
        token = f"hf_jwt_fake_{len(self._tokens)}"
        self._tokens[token] = resource
        return {"access_token": token, "token_type": "bearer", "expires_in": 3600}

    def _auth_check(self, request, repo, write):
        if write:
            self._may_write(request, repo.id)
        return {}

    def _create_repo(self, request):
        body = request.json()
        repo_id = f"{body['organization'] or self.USER}/{body['name']}"
        self._may_write(request, repo_id)
        if known := self._repos.get(repo_id.lower()):
            raise HubError(409, "You already created this model repo", url=f"{self.url}/{known.id}")
        self._repos[repo_id.lower()] = Repo(repo_id, bool(body.get("private")) or body.get("visibility") == "private")
        return {"url": f"{self.url}/{repo_id}"}

    def _validate_yaml(self, request):
        """No YAML parser here: checks only that there is front matter and that its licence is in LICENSES."""
        front = re.match(r"---\r?\n(.*?)\n---", request.json()["content"], re.S)
        for name in re.findall(r"^license: *['\"]?(.*?)['\"]?\r?$", front[1] if front else "", re.M):
            if name not in LICENSES:
                raise HubError(400, "Invalid metadata", errors=[{"message": f"unknown license {name}"}])
        for name in re.findall(r"^license_name: *['\"]?(.*?)['\"]?\r?$", front[1] if front else "", re.M):
            if not re.fullmatch(r"[a-z0-9.-]+", name):
                raise HubError(400, "Invalid metadata", errors=[{"message": f"bad license_name {name}"}])
        return {"errors": [], "warnings": [] if front else [{"message": "empty or missing yaml metadata"}]}

    def _info(self, request, repo, rev):
        commit = repo.at(rev)
        siblings = [
            {"rfilename": path, **(blob.describe("blobId", "sha256") if request.flag("blobs") else {})}
            for path, blob in sorted(commit.files.items())[:PAGE]
        ]
        return {"id": repo.id, "sha": commit.oid, "private": repo.private, "tags": [], "siblings": siblings}

    def _tree(self, request, repo, rev, folder):
        prefix = f"{folder}/" if folder else ""
        entries = [entry for entry in self._entries(repo.at(rev)) if entry["path"].startswith(prefix)]
        if folder and not entries:
            raise HubError(404, f"{folder} does not exist on {rev}", "EntryNotFound")
        entries = [entry for entry in entries if request.flag("recursive") or "/" not in entry["path"][len(prefix) :]]
        start = int(request.query.get("cursor", [0])[0])
        end = start + PAGE
        headers = {}
        if end < len(entries):
            next_page = f"{self.url}{request.path}?recursive={request.flag('recursive')}&cursor={end}"
            headers["Link"] = f'<{next_page}>; rel="next"'
        return 200, entries[start:end], headers

    def _paths_info(self, request, repo, rev):
        paths = parse_qs(request.body.decode())["paths"]
        return [entry for entry in self._entries(repo.at(rev)) if entry["path"] in paths]

    def _refs(self, request, repo):
        kinds = {
            "branches": "refs/heads/",
            "tags": "refs/tags/",
            "converts": "refs/convert/",
            "pullRequests": "refs/pr/",
        }
        return {
            kind: [
                {"name": ref[len(prefix) :], "ref": ref, "targetCommit": commit.oid}
                for ref, commit in repo.refs.items()
                if ref.startswith(prefix)
            ]
            for kind, prefix in kinds.items()
        }

    def _commits(self, request, repo, rev):
        return [
            {
                "id": commit.oid,
                "title": commit.title,
                "message": commit.description,
                "authors": [{"user": self.USER}],
                "date": DATE,
            }
            for commit in repo.at(rev).history()
        ]

    def _discussions(self, request, repo):
        wanted = request.query.get("status", [None])[0]
        found = [self._discussion(request, repo, pr.number) for pr in repo.pull_requests if wanted in (None, pr.status)]
        return {"discussions": found[::-1], "count": len(found), "start": 0}

    def _discussion(self, request, repo, number):
        pr = repo.pull_requests[int(number) - 1]
        content = {"num": pr.number, "title": pr.title, "status": pr.status, "changes": {"base": pr.target}}
        people = {"author": {"name": self.USER}, "repo": {"name": repo.id, "type": "model"}}
        return {**content, **people, "isPullRequest": True, "createdAt": DATE, "events": [], "filesWithConflicts": []}

    def _comment(self, request, repo, number):
        self._may_write(request, repo.id, pull_request=True)
        text = request.json()["comment"]
        repo.pull_requests[int(number) - 1].comments.append(text)
        latest = {"raw": text, "html": "", "updatedAt": DATE, "author": {"name": self.USER}}
        data = {"edited": False, "hidden": False, "latest": latest}
        return {"newMessage": {"id": "0" * 24, "type": "comment", "createdAt": DATE, "author": {}, "data": data}}

    def _preupload(self, request, repo, rev):
        self._may_write(request, repo.id, self._is_own_pull_request(request, repo, rev))
        head = repo.refs[repo.writable_ref(rev)]
        answers = []
        for file in request.json()["files"]:
            path = file["path"]
            known = head.files.get(path)
            answers.append(
                {
                    "path": path,
                    "uploadMode": "lfs" if self._wants_lfs(head, path, file["size"]) else "regular",
                    "shouldIgnore": not known and head.ignores(path),
                    "oid": known and (known.sha256 if known.lfs else known.oid),
                }
            )
        return {"files": answers}

    def _commit(self, request, repo, rev):
        self._may_write(request, repo.id, self._is_own_pull_request(request, repo, rev))
        ref = repo.writable_ref(rev)
        (first, header), *changes = [
            (line["key"], line["value"]) for line in map(json.loads, request.body.splitlines())
        ]
        if first != "header" or not header["summary"]:
            raise HubError(400, "The first line must be a header with a summary")
        head = repo.refs[ref]
        url = f"{self.url}/{repo.id}"
        if parent := header.get("parentCommit"):
            # A pull request starts from parentCommit; a direct commit needs it to be the head.
            candidates = head.history() if request.flag("create_pr") else [head]
            head = next((commit for commit in candidates if commit.oid.startswith(parent)), None)
            if head is None:
                raise HubError(412, "The branch was updated since you opened this page. Please refresh and try again.")
        files = dict(head.files)
        for kind, change in changes:
            self._apply(head, files, kind, change)
        pr_url = None
        if request.flag("create_pr"):
            ref = repo.open_pull_request(ref, header["summary"], request.token)
            repo.pull_requests[-1].comments.append(header.get("description", ""))
            pr_url = f"{url}/discussions/{len(repo.pull_requests)}"
        oid = repo.add(ref, head, files, header["summary"], header.get("description", "")).oid
        return {"success": True, "commitOid": oid, "commitUrl": f"{url}/commit/{oid}", "pullRequestUrl": pr_url}

    def _apply(self, head, files, kind, change):
        path = change["path"]
        if kind == "file":
            files[path] = Blob(base64.b64decode(change["content"], validate=True))
            if len(files[path].data) > self.lfs_threshold:
                raise HubError(400, f"{path} is too large to be stored outside LFS")
        elif kind == "lfsFile":
            files[path] = Blob(self._objects[change["oid"]], lfs=True)
            rules = files.get(".gitattributes", Blob(b"")).data
            if not self._wants_lfs(head, path, 1):  # the Hub starts tracking the path itself
                files[".gitattributes"] = Blob(rules + LFS_RULE.format(path).encode())
        else:
            prefix = {"deletedFile": None, "deletedFolder": path.rstrip("/") + "/"}[kind]
            doomed = [name for name in files if (name.startswith(prefix) if prefix else name == path)]
            if not doomed:
                raise HubError(404, "A file with this name doesn't exist", "EntryNotFound")
            for name in doomed:
                del files[name]

    def _branch(self, request, repo, rev):
        return self._create_ref(request, repo, "refs/heads/", rev, request.json().get("startingPoint"))

    def _tag(self, request, repo, rev):
        return self._create_ref(request, repo, "refs/tags/", request.json()["tag"], rev)

    def _create_ref(self, request, repo, prefix, name, start):
        self._may_write(request, repo.id)
        target = repo.at(start)
        if not re.fullmatch(r"\w[\w./+-]*", name) or ".." in name:
            raise HubError(400, f"Invalid reference name: {name}")
        if prefix + name in repo.refs:
            raise HubError(409, f"Reference already exists: {prefix}{name}")
        repo.refs[prefix + name] = target
        return {}

    def _lfs_batch(self, request, repo):
        ref = unquote(request.json().get("ref", {}).get("name", ""))
        self._may_write(request, repo.id, not ref or self._is_own_pull_request(request, repo, ref))
        objects = request.json()["objects"]
        for item in objects:
            if item["oid"] not in self._objects:
                item["actions"] = {"upload": {"href": f"{self.url}/lfs/{item['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def _lfs_object(self, request, oid):
        """Stands for a presigned storage URL, so it needs no token."""
        if Blob(request.body).sha256 != oid:
            raise HubError(400, "Content does not match its sha256")
        self._objects[oid] = request.body
        return {}

    def _resolve(self, request, repo, rev, path):
        if repo.id in self.gated and request.token != self.WRITE_TOKEN:
            raise HubError(403 if request.token else 401, "Access to this model is restricted", "GatedRepo")
        commit = repo.at(rev)
        blob = commit.files.get(path)
        headers = {"X-Repo-Commit": commit.oid}
        if blob is None:
            return 404, {"error": "Entry not found"}, {**headers, "X-Error-Code": "EntryNotFound"}
        # The Hub redirects LFS files to a CDN on another host; this serves them directly.
        return 200, blob.data, {**headers, "ETag": f'"{blob.sha256 if blob.lfs else blob.oid}"'}
