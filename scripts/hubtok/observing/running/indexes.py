"""The user's package index settings. uv reads its own; pip's are handed to it when it has none."""

import configparser
import os
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

_INDEXES = {"index-url": "UV_DEFAULT_INDEX", "extra-index-url": "UV_EXTRA_INDEX_URL", "find-links": "UV_FIND_LINKS"}
_TRANSPORT = {"cert": "SSL_CERT_FILE", "client-cert": "SSL_CLIENT_CERT", "trusted-host": "UV_INSECURE_HOST"}
_HUB_SECRETS = ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_OIDC_ID_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")


def uv_environment() -> dict[str, str]:
    """The environment in which to run uv."""
    environment = {name: value for name, value in os.environ.items() if name not in _HUB_SECRETS}
    pip = _pip_settings()
    for key, name in (_TRANSPORT if _uv_has_an_index() else _INDEXES | _TRANSPORT).items():
        if value := pip.get(key):
            words = [value] if key.endswith("cert") else value.split()
            if key == "find-links":  # pip passes over a folder that is missing; uv stops
                words = [word for word in words if "://" in word or os.path.isdir(word)]
            if words:
                environment.setdefault(name, ("," if key == "find-links" else " ").join(words))
            if key == "extra-index-url":  # pip takes the best version of all its indexes
                environment.setdefault("UV_INDEX_STRATEGY", "unsafe-best-match")
    return environment


def _config_folders() -> list[Path]:
    """The system's and then the user's."""
    shared = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep), os.environ.get("PROGRAMDATA")]
    own = [Path.home() / "Library/Application Support", os.environ.get("APPDATA")]
    own.append(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [Path(folder) for folder in (*shared, *own) if folder]


def _uv_has_an_index() -> bool:
    if any(os.environ.get(name) for name in ("UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX")):
        return True
    files = [folder / "uv/uv.toml" for folder in (Path("/etc"), *_config_folders())]
    for path in (*files, Path("uv.toml"), Path("pyproject.toml"), Path(os.environ.get("UV_CONFIG_FILE", ""))):
        with suppress(OSError, ValueError, AttributeError):
            settings = tomllib.loads(path.read_text("utf-8-sig"))
            settings = settings.get("tool", {}).get("uv", {}) if path.name == "pyproject.toml" else settings
            if {"index", "index-url", "no-index"} & {*settings, *settings.get("pip", {})}:
                return True
    return False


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
    for key in _INDEXES | _TRANSPORT:
        if value := os.environ.get(f"PIP_{key.upper().replace('-', '_')}"):
            settings[key] = value
    return settings
