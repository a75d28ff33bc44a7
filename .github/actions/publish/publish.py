"""The CI upload job: `render --check`, `validate`, then `push`. The action and `make publish` both run it.

Its settings are HUBTOK_* environment variables, named after the action's inputs; see docs/publishing.md.
"""

import html
import inspect
import json
import os
import secrets
import subprocess
import sys
from typing import Any

import hubtok

NOT_INPUTS = ("folders", "into", "trusted_publisher", "progress")
INPUT_OF_OPTION = {"transformers": "old-transformers"}  # The input `transformers` is for `validate`.
FLAG_OF_OPTION = {"packages": "--with"}
IDENTITIES = ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "HF_OIDC_ID_TOKEN")
SECRETS = ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", *IDENTITIES)


def variable(name: str) -> str:
    return "HUBTOK_" + name.upper().replace("-", "_")


def setting(name: str, default: str = "") -> str:
    return os.environ.get(variable(name), default).strip()


def switch(name: str) -> bool:
    """A misspelt value stops the job: read as false, it would turn a dry run into a push."""
    value = setting(name).lower()
    if value not in ("true", "1", "false", "0", ""):
        print(f"error: {name} ({variable(name)}) is {setting(name)!r}. Set it to true or false.", file=sys.stderr)
        raise SystemExit(2)
    return value in ("true", "1")


def take_inputs() -> None:
    """The action gives all of its inputs as one JSON object. Its token is in HF_TOKEN, and goes nowhere else."""
    inputs = json.loads(os.environ.pop("HUBTOK_INPUTS", "{}"))
    for name, value in inputs.items():
        if name != "token":
            os.environ[variable(name)] = str(value)


def push_options() -> dict[str, inspect.Parameter]:
    """The options of `push`, by the name of the input for each."""
    options = [each for each in inspect.signature(hubtok.push).parameters.values() if each.name not in NOT_INPUTS]
    return {INPUT_OF_OPTION.get(each.name, each.name.replace("_", "-")): each for each in options}


def push_flags() -> list[str]:
    flags = []
    for name, option in push_options().items():
        flag = FLAG_OF_OPTION.get(option.name, "--" + option.name.replace("_", "-"))
        if option.default is False:
            if switch(name):
                flags.append(flag)
        elif option.default == ():
            flags += [f"{flag}={word}" for word in setting(name).split()]
        elif setting(name):
            flags.append(f"{flag}={setting(name)}")
    if not switch("dry-run") and not os.environ.get("HF_TOKEN", "").strip() and any(map(os.environ.get, IDENTITIES)):
        flags.append("--trusted-publisher")
    return flags


def run(*arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Run a command on the bundles. -P keeps modules in the workspace from taking the place of installed ones."""
    bundles = [line.strip() for line in setting("bundles").splitlines() if line.strip()]
    print(f"hubtok {arguments[0]}", flush=True)
    return subprocess.run([sys.executable, "-P", "-m", "hubtok", *arguments, "--", *bundles], text=True, **options)


def way_past(reason: dict[str, Any]) -> str:
    if reason.get("allow"):
        return f" [allow: {reason['allow']}]"
    if reason["flag"]:
        return f" [{reason['flag']}]"
    return ""


def visible(text: str) -> str:
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def as_html(text: str) -> str:
    return html.escape(visible(text)).replace("\n", "&#10;")


def table(headings: list[str], rows: list[list[str]]) -> str:
    """The cells are HTML already."""
    lines = ["".join(f"<th>{heading}</th>" for heading in headings)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def details(repo: dict[str, Any]) -> str:
    """One repo's outcome, as plain text."""
    lines = [f"{repo['folder']} -> {repo['repo_id']}: {repo['status']}"]
    lines += [f"  {kind}: {', '.join(repo[kind])}" for kind in ("added", "changed", "deleted") if repo[kind]]
    lines += [f"  note: {note}" for note in repo["notes"]]
    lines += [f"  - {reason['message']}{way_past(reason)}" for reason in repo["reasons"]]
    lines += [f"  {repo[key]}" for key in ("url", "pull_request") if repo[key]]
    return visible("\n".join(lines))


def summary(result: dict[str, Any]) -> str:
    """HTML with no blank line in it, so that nothing a user wrote is read as Markdown."""
    outcomes = []
    differences = []
    for repo in result["repos"]:
        url = html.escape(repo["pull_request"] or repo["url"] or "")
        link = f'<a href="{url}">{as_html(repo["commit"][:12])}</a>' if repo["commit"] else ""
        plan = ", ".join(f"{len(repo[kind])} {kind}" for kind in ("added", "changed", "deleted") if repo[kind])
        outcomes.append([as_html(repo["repo_id"]), repo["status"], plan, link])
        for each in repo.get("differences", ()):
            name = each["id"] + " (allowed)" * each["allowed"]
            cells = [repo["repo_id"], name, f"{each['count']:,}", each["example"], each["old"], each["new"]]
            differences.append(list(map(as_html, cells)))
    parts = ["### hubtok: dry run" if result["dry_run"] else "### hubtok: push"]
    parts.append(table(["Repo", "Result", "Files", "Commit"], outcomes))
    if differences:
        parts.append(table(["Repo", "Difference", "Count", "Example", "Published", "Bundle"], differences))
    text = "\n\n".join(map(details, result["repos"]))
    return "\n\n".join([*parts, f"<pre>{as_html(text)}</pre>"])


def append(file_variable: str, text: str) -> None:
    if path := os.environ.get(file_variable):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text + "\n")


def stopped(command: str, code: int) -> int:
    append("GITHUB_STEP_SUMMARY", f"### hubtok: `{command}` failed\n\nIt exited with {code}. The log says why.")
    append("GITHUB_OUTPUT", "commits={}")
    return code


def publish() -> int:
    flags = push_flags()
    versions = setting("transformers", "all")
    without_secrets = {name: value for name, value in os.environ.items() if name not in SECRETS}
    # With no versions asked for, the validation that `push` does by itself is all there is to do.
    for check in [("render", "--check"), *([("validate", f"--transformers={versions}")] if versions else [])]:
        if code := run(*check, env=without_secrets).returncode:
            return stopped(check[0], code)
    pushed = run("push", "--json", *flags, stdout=subprocess.PIPE)
    if not pushed.stdout:
        return stopped("push", pushed.returncode)
    result = json.loads(pushed.stdout)
    print("\n".join(map(details, result["repos"])))
    commits = {repo["repo_id"]: repo["commit"] for repo in result["repos"] if repo["snippet"]}
    append("GITHUB_STEP_SUMMARY", summary(result))
    append("GITHUB_OUTPUT", f"commits={json.dumps(commits)}")
    return pushed.returncode


def main() -> int:
    take_inputs()
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return publish()
    # The log holds text from specs and from the Hub, in which the runner must obey no ::command::.
    key = secrets.token_hex(16)
    print(f"::stop-commands::{key}", flush=True)
    try:
        return publish()
    finally:
        print(f"::{key}::", flush=True)


if __name__ == "__main__":
    sys.exit(main())
