"""Files of a bundle that the repo's .gitignore hides. The Hub and git leave those out of a commit, and say nothing."""

import posixpath
import re
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from hubtok.hub.pushing.result import Reason
from hubtok.hub.repo.tree import Tree


def hidden_by_gitignore(repo: Tree, paths: list[str]) -> list[Reason]:
    reasons = []
    folders = {parent.as_posix() for path in paths for parent in PurePosixPath(path).parents}
    for folder in sorted(folders):
        rules_file = posixpath.normpath(f"{folder}/.gitignore")
        if rules_file not in repo:
            continue
        try:
            rules = GitIgnoreSpec.from_lines(repo.text(rules_file).splitlines())
        except (ValueError, re.error) as error:
            message = f"The repo's {rules_file} cannot be read ({error}), and may hide a file of the bundle. Mend it."
            return [Reason("gitignore", message)]
        for path in paths:
            relative_path = posixpath.relpath(path, folder)
            if not relative_path.startswith("../") and rules.match_file(relative_path):
                fix = f"Add the line !{relative_path} to that file."
                message = f"The repo's {rules_file} hides {path}, so a commit would leave it out. {fix}"
                reasons.append(Reason("gitignore", message))
    return reasons
