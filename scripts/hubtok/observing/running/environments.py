"""Cached environments, built by uv, each with one version of transformers."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit
from filelock import FileLock
from packaging.requirements import InvalidRequirement, Requirement
from packaging.version import InvalidVersion, Version

from hubtok.errors import ServiceError, UsageError
from hubtok.observing.running.indexes import uv_environment, uv_settings
from hubtok.observing.running.process import inherited_variables

ALL = ("4.46.3", "4.57.6", "5.0.0", "latest")
OLDEST, OLDEST_PYTHON = Version("4.46"), "3.9"
OLDEST_FOR_ORIGINALS = Version("4.26")
"""A hand-written tokenizer that is being replaced may run on older releases than any bundle does."""
CACHE_VARIABLE = "HUBTOK_CACHE"
UV_SECONDS = 900

Progress = Callable[[str], None]


def parse_versions(given: str | Iterable[str], oldest: Version = OLDEST) -> list[str]:
    """The versions in `given`, which may be separated by commas, with "all" spelled out and "latest" kept."""
    versions: list[str] = []
    for word in re.findall(r"[^\s,]+", (given if isinstance(given, str) else ",".join(given)).lower()):
        if word in ("all", "latest"):
            versions += ALL if word == "all" else [word]
            continue
        try:
            version = Version(word)
        except InvalidVersion:
            raise UsageError(f"--transformers: {word!r} is no version. Write one like 4.57.6, latest or all.") from None
        if version < oldest:
            raise UsageError(f"--transformers: {word} is older than {oldest}, the oldest that hubtok supports.")
        versions.append(f"{version}.0" if re.fullmatch(r"\d+\.\d+", str(version)) else str(version))
    return list(dict.fromkeys(versions))


def resolve(version: str) -> str:
    """`version` as a number: "latest" is the newest release on the user's package index."""
    if version != "latest":
        return version
    options = ("--no-deps", "--no-header", "--python", sys.executable)
    output = _uv("find the latest transformers", "pip", "compile", "-", *options, stdin="transformers")
    if not (found := re.search(r"^transformers==(\S+)", output, re.MULTILINE)):
        raise ServiceError("Could not find the latest transformers. Name a version, as in --transformers 5.0.0.")
    return found[1]


def python_for(version: str, packages: Iterable[str] = (), progress: Progress | None = None) -> Path:
    """The Python of an environment with transformers `version` (or "latest") and `packages`; built on first use.

    Up to 4.46 that is Python 3.9, the oldest that generated modules support; after it, the Python that runs hubtok.
    """
    say, version = progress or (lambda text: None), resolve(version)
    requirements = [f"transformers=={version}", "jinja2", *sorted(map(_requirement, packages))]

    def folder_for(python: str) -> Path:
        key = hashlib.sha256("\n".join([python, *requirements]).encode()).hexdigest()[:12]
        return _cache() / f"transformers-{version}-{key}"

    ours = os.path.realpath(sys.executable)
    if Version(version).release[:2] <= OLDEST.release:
        folder = folder_for(OLDEST_PYTHON)
        if _is_built(folder, version):
            return _python_in(folder)
        if oldest := _find_python(OLDEST_PYTHON, say, download=not _is_built(folder_for(ours), version)):
            return _build(folder, oldest, version, requirements, say)
        say(
            f"warning: no Python {OLDEST_PYTHON} was found or could be downloaded, so transformers {version} runs on "
            f"Python {sys.version_info.major}.{sys.version_info.minor}. Put python{OLDEST_PYTHON} on PATH to test it."
        )
    return _build(folder_for(ours), ours, version, requirements, say)


def _requirement(text: str) -> str:
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise UsageError(f"--with: {text!r} is no requirement. Write one like sentencepiece or regex>=2024.") from None


def _cache() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).expanduser().absolute() / "environments"
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base).absolute() / "hubtok" / "environments"


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _is_built(folder: Path, version: str) -> bool:
    return (folder / "complete").is_file() and _python_in(folder).is_file() and _has_version(folder, version)


def _installed_in(folder: Path) -> list[str]:
    """The versions of transformers there: one, if all is well."""
    places = [*folder.glob("lib/*/site-packages"), folder / "Lib/site-packages"]
    return [found.version for found in distributions(name="transformers", path=list(map(str, places)))]


def _has_version(folder: Path, version: str) -> bool:
    return {Version(found) for found in _installed_in(folder)} == {Version(version)}


def _require_version(folder: Path, version: str) -> None:
    if not _has_version(folder, version):
        installed = ", ".join(_installed_in(folder)) or "none"
        fix = "Remove what overrides it from your own uv.toml, or from the file that UV_CONFIG_FILE names."
        raise ServiceError(f"uv was asked for transformers {version}, and installed {installed}. {fix}")


def _build(folder: Path, base: str, version: str, requirements: list[str], say: Progress) -> Path:
    """Build under a lock, and mark the environment last, so that a broken-off build is never used."""
    python = _python_in(folder)
    if _is_built(folder, version):
        return python
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not _is_built(folder, version):
            what = f"install {requirements[0]}"
            say(f"Installing {_without_passwords(', '.join(requirements))} into {folder} (only this once)")
            shutil.rmtree(folder, ignore_errors=True)
            try:
                _uv(what, "venv", "--no-project", "--python", base, str(folder))
                _uv(what, "pip", "install", "--python", str(python), *requirements)
                _require_version(folder, version)
                _compile_transformers(python)
                (folder / "complete").touch()
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
    return python


def _compile_transformers(python: Path) -> None:
    """So that each later start is quick. Any package there can run code as Python starts, so it gets no secret."""
    command = [str(python), "-I", "-c", "from transformers import AutoTokenizer"]
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, env=inherited_variables(), capture_output=True, timeout=UV_SECONDS)


def _without_passwords(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)


def _find_python(version: str, say: Progress, *, download: bool) -> str | None:
    """A Python of that version: one that uv finds, one that a version manager hides behind a shim, or a download."""
    find = ("python", "find", "--no-project", "--system", version)
    with suppress(ServiceError):
        return _uv("find Python", *find).strip()
    home = Path.home()
    for root, inside in (
        (os.environ.get("PYENV_ROOT") or home / ".pyenv", "versions"),
        (os.environ.get("ASDF_DATA_DIR") or home / ".asdf", "installs/python"),
        (os.environ.get("MISE_DATA_DIR") or home / ".local/share/mise", "installs/python"),
    ):
        for python in sorted(Path(root, inside).glob(f"{version}.*/bin/python{version}")):
            return str(python)
    if download and os.environ.get("UV_PYTHON_DOWNLOADS", "automatic") == "automatic":
        say(f"Downloading Python {version} with uv")
        with suppress(ServiceError):
            _uv("download Python", "python", "install", "--no-bin", version)
            return _uv("find Python", *find, "--managed-python").strip()
    return None


def _uv(what: str, *arguments: str, stdin: str = "") -> str:
    """Run uv. `what` completes "Could not ..."."""
    from uv import find_uv_bin

    try:
        with TemporaryDirectory(prefix="hubtok-") as outside_any_project:
            Path(outside_any_project, "uv.toml").write_text(tomlkit.dumps(uv_settings()), "utf-8")
            done = subprocess.run(
                [find_uv_bin(), "--quiet", "--color", "never", *arguments],
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                cwd=outside_any_project,
                env=uv_environment(),
                timeout=UV_SECONDS,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = f"no answer in {UV_SECONDS} s" if isinstance(error, subprocess.TimeoutExpired) else str(error)
    else:
        if done.returncode == 0:
            return done.stdout
        reason = _without_passwords(" ".join(done.stderr.split()))[:600]
    raise ServiceError(f"Could not {what}. Check the version, and the index settings of uv or pip.\n  uv: {reason}")
