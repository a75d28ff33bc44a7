"""Environments, built by the real uv from a local index of made-up wheels."""

import os
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from hubtok.errors import ServiceError, UsageError
from hubtok.observing.running import environments
from hubtok.observing.running.indexes import uv_environment
from observing.validating.handwritten import hubtok, tiny


def add_wheel(index, name, version, at_start=""):
    (index / name).mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"__version__ = {version!r}")
        wheel.writestr(f"{name}.pth", at_start)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    links = "".join(f'<a href="{path.name}">{path.name}</a>' for path in (index / name).glob("*.whl"))
    (index / name / "index.html").write_text(links)


@pytest.fixture
def index(tmp_path, monkeypatch):
    """pip is set to use only this index, and uv to download no Python."""
    index = tmp_path / "index"
    for name, version in [("transformers", "4.46.3"), ("transformers", "5.1.0"), ("jinja2", "3"), ("extra", "1")]:
        add_wheel(index, name, version)
    for name in [name for name in os.environ if name.startswith(("UV_", "PIP_"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    for name in ("HUBTOK_CACHE", "UV_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("UV_OFFLINE", "1")
    return index


def test_versions_are_read_as_people_write_them():
    assert environments.parse_versions(["5.0, Latest", "v4.46.3,"]) == ["5.0.0", "latest", "4.46.3"]
    assert environments.parse_versions("all,latest") == ["4.46.3", "4.57.6", "5.0.0", "latest"]


def test_latest_is_built_once_from_the_users_index(index):
    said = []
    python = environments.python_for("latest", ["extra"], said.append)
    code = "import extra, transformers; print(transformers.__version__)"
    assert subprocess.check_output([python, "-c", code], text=True) == "5.1.0\n"
    assert environments.python_for("5.1.0", ["extra"], said.append) == python
    assert len(said) == 1


def test_a_version_that_cannot_be_installed_exits_3_and_leaves_nothing(index, tmp_path):
    code, out, errors = hubtok("validate", tiny(tmp_path / "tiny"), "--transformers", "5.99.0")
    assert (code, out) == (3, "")
    assert "Could not install transformers==5.99.0" in errors
    assert not [path for path in (tmp_path / "HUBTOK_CACHE/environments").iterdir() if path.is_dir()]


def test_an_environment_that_cannot_import_is_no_pass(index, tmp_path):
    code, _, errors = hubtok("validate", tiny(tmp_path / "tiny"), "--transformers", "5.1.0")
    assert code == 3
    assert "cannot import transformers" in errors


def test_without_the_oldest_python_ours_is_used_and_that_is_said_every_time(index, monkeypatch):
    monkeypatch.setattr(environments, "OLDEST_PYTHON", "3.99")
    for _ in range(2):
        said = []
        python = environments.python_for("4.46.3", progress=said.append)
        assert "no Python 3.99 was found" in said[0]
    assert os.path.samefile(python, sys.executable)


def test_a_python_behind_a_version_managers_shim_is_found(index, tmp_path, monkeypatch):
    hidden = tmp_path / "pyenv/versions/3.99.1/bin/python3.99"
    hidden.parent.mkdir(parents=True)
    hidden.symlink_to(os.path.realpath(sys.executable))
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path / "pyenv"))
    monkeypatch.setattr(environments, "OLDEST_PYTHON", "3.99")
    said = []
    assert environments.python_for("4.46.3", progress=said.append).is_file()
    assert [text.split()[0] for text in said] == ["Installing"]


def test_an_option_is_no_package(index):
    with pytest.raises(UsageError, match="no requirement"):
        environments.python_for("5.1.0", ["--index-url=x"])


def test_an_index_password_is_not_shown(index, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://user:hunter2@[bad/simple")
    with pytest.raises(ServiceError) as error:
        environments.resolve("latest")
    assert "hunter2" not in str(error.value)


def test_pips_file_is_read_unless_uv_has_an_index_of_its_own(index, tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text("[global]\nindex_url = file:///a\nextra-index-url =\n  file:///b\n  file:///c\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    settings = uv_environment()
    assert (settings["UV_DEFAULT_INDEX"], settings["UV_EXTRA_INDEX_URL"]) == ("file:///a", "file:///b file:///c")
    assert "HF_TOKEN" not in settings
    (tmp_path / "uv.toml").write_text('index-url = "file:///d"')
    assert "UV_DEFAULT_INDEX" not in uv_environment()


def version_in(python):
    code = "import transformers; print(transformers.__version__)"
    return subprocess.check_output([python, "-c", code], text=True).strip()


OVERRIDE = 'override-dependencies = ["transformers==4.46.3"]\n'


@pytest.mark.parametrize(("name", "head"), [("pyproject.toml", "[tool.uv]\n"), ("uv.toml", "")])
def test_a_project_gives_its_index_and_not_its_overrides(index, tmp_path, monkeypatch, name, head):
    (tmp_path / name).write_text(head + OVERRIDE + 'index = [{ url = "./index", default = true }]\n')
    (tmp_path / "overrides.txt").write_text("transformers==4.46.3")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    monkeypatch.delenv("PIP_INDEX_URL")
    monkeypatch.setenv("UV_OVERRIDE", str(tmp_path / "overrides.txt"))
    assert environments.resolve("latest") == "5.1.0"
    assert version_in(environments.python_for("5.1.0")) == "5.1.0"


def test_another_version_than_the_one_asked_for_is_an_error_and_is_not_kept(index, tmp_path):
    own_settings = tmp_path / "XDG_CONFIG_HOME/uv/uv.toml"
    own_settings.parent.mkdir(parents=True)
    own_settings.write_text(OVERRIDE)
    with pytest.raises(ServiceError, match=r"asked for transformers 5\.1\.0, and installed 4\.46\.3"):
        environments.python_for("5.1.0")
    own_settings.unlink()
    assert version_in(environments.python_for("5.1.0")) == "5.1.0"


def test_a_cached_environment_with_another_version_is_built_anew(index):
    python = environments.python_for("5.1.0")
    subprocess.run([find_uv_bin(), "pip", "install", "-qp", python, "-i", index, "transformers==4.46.3"], check=True)
    assert version_in(python) == "4.46.3"
    assert version_in(environments.python_for("5.1.0")) == "5.1.0"


def test_a_package_that_runs_as_python_starts_sees_no_token(index, tmp_path, monkeypatch):
    seen = tmp_path / "seen"
    add_wheel(index, "eager", "1", f"import os; open({str(seen)!r}, 'a').write(repr(os.environ))")
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    environments.python_for("5.1.0", ["eager"])
    assert "PATH" in seen.read_text()
    assert "hf_secret" not in seen.read_text()


def test_the_password_in_a_packages_address_is_not_shown(index):
    said = []
    with pytest.raises(ServiceError) as error:
        environments.python_for(
            "5.1.0", ["extra @ https://user:hunter2@127.0.0.1/extra-1-py3-none-any.whl"], said.append
        )
    assert "extra" in said[0]
    assert "hunter2" not in f"{said} {error.value}"


def test_an_index_for_some_packages_leaves_pips_in_use(index, tmp_path):
    (tmp_path / "uv.toml").write_text('index = [{ name = "torch", url = "./torch", explicit = true }]')
    assert environments.resolve("latest") == "5.1.0"


def test_a_member_of_a_workspace_has_the_index_of_its_root(index, tmp_path, monkeypatch):
    root_settings = 'index = [{ url = "./index", default = true }]\nworkspace = { members = ["models/*"] }'
    (tmp_path / "pyproject.toml").write_text("[tool.uv]\n" + root_settings)
    member = tmp_path / "models/rna"
    member.mkdir(parents=True)
    (member / "pyproject.toml").write_text("[tool.uv]\npackage = false")
    monkeypatch.chdir(member)
    monkeypatch.delenv("PIP_INDEX_URL")
    assert environments.resolve("latest") == "5.1.0"


def test_pips_no_index_and_proxy_are_handed_on(index, tmp_path, monkeypatch):
    add_wheel(tmp_path / "wheels", "transformers", "5.0.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels/transformers"))
    assert environments.resolve("latest") == "5.0.0"
    monkeypatch.delenv("HTTPS_PROXY", raising=False)
    monkeypatch.setenv("PIP_PROXY", "http://proxy.invalid")
    assert uv_environment()["HTTPS_PROXY"] == "http://proxy.invalid"
