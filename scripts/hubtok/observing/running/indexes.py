"""The user's package index settings. uv reads its own; pip's are handed to it when it has none.

Of the project in the current folder, uv gets only the index: an override there would install another transformers.
"""

import configparser
import os
import sys
import tomllib
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

_INDEXES = {"index-url": "UV_DEFAULT_INDEX", "extra-index-url": "UV_EXTRA_INDEX_URL", "find-links": "UV_FIND_LINKS"}
_TRANSPORT = {"cert": "SSL_CERT_FILE", "client-cert": "SSL_CLIENT_CERT", "trusted-host": "UV_INSECURE_HOST"}
_HUB_SECRETS = ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_OIDC_ID_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
_ABOUT_A_PROJECT = (
    "UV_OVERRIDE",
    "UV_CONSTRAINT",
    "UV_EXCLUDE",
    "UV_PROJECT",
    "UV_WORKING_DIR",
    "UV_WORKING_DIRECTORY",
)
_PATHS = ("UV_CONFIG_FILE", "UV_CACHE_DIR", "UV_FIND_LINKS", "UV_DEFAULT_INDEX", "SSL_CERT_FILE", "SSL_CLIENT_CERT")
_INDEX_PLACES = {"url", "index-url", "extra-index-url", "find-links"}
_INDEX_KEYS = {*_INDEX_PLACES, "index", "no-index", "index-strategy", "keyring-provider", "allow-insecure-host"}
_INDEX_KEYS |= {"native-tls", "system-certs", "offline"}
_TRUE_IN_PIP = ("1", "y", "yes", "t", "true", "on")


def uv_settings() -> dict[str, Any]:
    """For a uv.toml in the folder in which uv is run."""
    settings = _index_of_project()
    if _pip_settings().get("no-index", "").lower() in _TRUE_IN_PIP and not _uv_has_a_default_index():
        settings["no-index"] = True
    return settings


def _index_of_project() -> dict[str, Any]:
    """uv takes the nearest settings at or above the current folder, or above the root of its workspace."""
    start = _workspace_root() or Path.cwd()
    for folder in (start, *start.parents):
        for name in ("uv.toml", "pyproject.toml"):
            settings = _settings_in(folder / name)
            if settings is not None:
                index: dict[str, Any] = _anchored(_index_keys(settings), folder)
                return index
    return {}


def _workspace_root() -> Path | None:
    """That of the nearest project, if it is a member of one."""
    projects = [folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / "pyproject.toml").is_file()]
    for root in projects[1:]:
        workspace = (_settings_in(root / "pyproject.toml") or {}).get("workspace", {})
        path = projects[0].relative_to(root).as_posix()
        is_listed = any(fnmatch(path, pattern) for pattern in workspace.get("members", ()))
        is_excluded = any(fnmatch(path, pattern) for pattern in workspace.get("exclude", ()))
        if is_listed and not is_excluded:
            return root
    return None


def _index_keys(settings: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in settings.items() if key in _INDEX_KEYS}
    if isinstance(settings.get("pip"), dict):
        kept["pip"] = _index_keys(settings["pip"])
    return kept


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    """With each relative path of an index made absolute."""
    if isinstance(value, dict):
        return {inner_key: _anchored(item, folder, inner_key) for inner_key, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, folder, key) for item in value]
    if key in _INDEX_PLACES and isinstance(value, str) and "://" not in value:
        return str(folder / value)
    return value


def _settings_in(path: Path) -> dict[str, Any] | None:
    """None if the file has none."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        if path.name == "pyproject.toml":
            return dict(settings["tool"]["uv"])
        return settings
    return None


def uv_environment() -> dict[str, str]:
    """The environment in which to run uv, from any folder."""
    environment = {name: value for name, value in os.environ.items() if name not in _HUB_SECRETS + _ABOUT_A_PROJECT}
    pip = _pip_settings()
    for key, name in (_TRANSPORT if _uv_has_a_default_index() else _INDEXES | _TRANSPORT).items():
        if value := pip.get(key):
            words = [value] if key.endswith("cert") else value.split()
            if key == "find-links":  # pip passes over a folder that is missing; uv stops
                words = [word for word in words if "://" in word or os.path.isdir(word)]
            if words:
                environment.setdefault(name, ("," if key == "find-links" else " ").join(words))
            if key == "extra-index-url":  # pip takes the best version of all its indexes
                environment.setdefault("UV_INDEX_STRATEGY", "unsafe-best-match")
    if proxy := pip.get("proxy"):
        environment.setdefault("HTTPS_PROXY", proxy)
        environment.setdefault("HTTP_PROXY", proxy)
    for name in _PATHS:
        if os.path.exists(environment.get(name, "")):
            environment[name] = os.path.abspath(environment[name])
    return environment


def _config_folders() -> list[Path]:
    """The system's and then the user's."""
    shared = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep), os.environ.get("PROGRAMDATA")]
    own = [Path.home() / "Library/Application Support", os.environ.get("APPDATA")]
    own.append(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [Path(folder) for folder in (*shared, *own) if folder]


def _uv_has_a_default_index() -> bool:
    if os.environ.get("UV_INDEX_URL") or os.environ.get("UV_DEFAULT_INDEX"):
        return True
    files = [folder / "uv/uv.toml" for folder in (Path("/etc"), *_config_folders())]
    files.append(Path(os.environ.get("UV_CONFIG_FILE", "")))
    return any(map(_sets_default_index, [_index_of_project(), *filter(None, map(_settings_in, files))]))


def _sets_default_index(settings: dict[str, Any]) -> bool:
    """Any other index, such as PyTorch's, is only added to the default one."""
    if {"index-url", "no-index"} & {*settings, *settings.get("pip", {})}:
        return True
    return any(isinstance(index, dict) and index.get("default") for index in settings.get("index", ()))


def _pip_settings() -> dict[str, str]:
    """pip's files, of which later ones win, and then its variables."""
    name, chosen = "pip.ini" if os.name == "nt" else "pip.conf", os.environ.get("PIP_CONFIG_FILE")
    folders = [Path("/etc"), Path.home() / ".pip", *(folder / "pip" for folder in _config_folders()), Path(sys.prefix)]
    settings: dict[str, str] = {}
    files = [folder / name for folder in folders] + ([Path(chosen)] if chosen else [])
    for path in [] if chosen == os.devnull else files:
        parser = configparser.RawConfigParser()
        with suppress(configparser.Error, ValueError):
            parser.read(path, "utf-8-sig")
            for section in filter(parser.has_section, ("global", "install")):
                settings |= {key.replace("_", "-"): value for key, value in parser.items(section)}
    for key in (*_INDEXES, *_TRANSPORT, "no-index", "proxy"):
        if value := os.environ.get(f"PIP_{key.upper().replace('-', '_')}"):
            settings[key] = value
    return settings
