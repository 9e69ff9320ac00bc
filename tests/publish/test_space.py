import re
import subprocess
import tomllib
from importlib.metadata import version

import pytest
from huggingface_hub import metadata_load
from packaging.requirements import Requirement
from packaging.version import Version

from botross.core.errors import BotRossError
from botross.publish.space import CHECKOUT, space_files

# The newest torch that ZeroGPU lists, with its torchvision.
ZERO_GPU_TORCH = {"2.13.0": "0.28.0"}
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
DEPENDENCIES = {each.name: each for each in map(Requirement, PROJECT["dependencies"])}


def test_requirements_are_the_dependencies_under_zero_gpus_rules():
    lines = (CHECKOUT / "requirements.txt").read_text().splitlines()
    # Requirement refuses `-e .` and `-r other.txt`, which a Space's build cannot follow.
    listed = {each.name: each for each in (Requirement(line) for line in lines if not line.startswith("#"))}
    torch, torchvision = (str(listed.pop(name).specifier).removeprefix("==") for name in ("torch", "torchvision"))
    assert ZERO_GPU_TORCH.get(torch) == torchvision
    apart = ("torch", "torchvision", "gradio", "spaces")
    assert listed == {name: each for name, each in DEPENDENCIES.items() if name not in apart}


def test_the_readme_front_matter_describes_a_zero_gpu_space():
    settings = metadata_load(CHECKOUT / "README.md")
    assert (settings["sdk"], settings["python_version"], settings["app_file"]) == ("gradio", "3.12", "app.py")
    assert settings["sdk_version"] in DEPENDENCIES["gradio"].specifier
    assert Version(settings["sdk_version"]).major == Version(version("gradio")).major
    assert len(settings["short_description"]) <= 60
    colours = {"red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray"}
    assert {settings["colorFrom"], settings["colorTo"]} <= colours


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout")
def test_every_tracked_file_of_the_package_and_examples_goes_up():
    tracked = subprocess.check_output(["git", "ls-files", "-z", "botross", "examples"], cwd=CHECKOUT, text=True)
    assert set(tracked.split("\0")) - {""} - set(space_files()) == set()


def test_runs_data_caches_and_secrets_stay_at_home(tmp_path):
    wanted = ["app.py", "README.md", "requirements.txt", "LICENSE", "botross/ui/paint/pad.js", "botross/cli/main.py"]
    unwanted = [".env", "notes.py", "runs/a/model.safetensors", "data/painting1.png", "examples/photos/uncredited.jpg"]
    unwanted += ["botross/.env", "botross/.old/main.py", "botross/__pycache__/a.pyc", "botross/data/token.json"]
    for name in wanted + unwanted:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(space_files(tmp_path)) == sorted(wanted)
    with pytest.raises(BotRossError, match="from a clone"):
        space_files(tmp_path / "runs")


def test_push_space_sets_hardware_and_variables_and_later_keeps_them(hub, botross):
    botross("push", "space", "tester/app", "--model", "tester/painter@v1", "--dataset", "tester/pairs")
    space = hub.repos["space", "tester/app"]
    variables = {"BOTROSS_MODEL": "tester/painter@v1", "BOTROSS_DATASET": "tester/pairs"}
    assert (space.hardware, space.variables, space.private) == ("zero-a10g", variables, False)
    space.commit(space.files | {"botross/cli/gone.py": b""})
    botross("push", "space", "tester/app", "--hardware", "cpu-basic")
    botross("push", "space", "tester/app")
    assert (space.hardware, space.variables) == ("cpu-basic", variables)
    assert space.files.keys() == space_files().keys()


def test_a_dry_run_lists_the_files_and_makes_no_request(hub, botross):
    printed = botross("push", "space", "tester/app", "--dry-run")
    assert re.findall(r"^ +[\d,]+  (.+)$", printed, re.MULTILINE) == list(space_files())
    assert hub.requests == []


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--hardware", "abacus", "choose from .*zero-a10g"), ("--model", CHECKOUT, "needs a Hub id")],
)
def test_bad_settings_are_refused_before_any_request(hub, botross, option, value, message):
    with pytest.raises(SystemExit, match=message):
        botross("push", "space", "tester/app", option, value)
    assert hub.requests == []
