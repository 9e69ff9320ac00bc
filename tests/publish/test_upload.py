import pytest

from botross.core.errors import BotRossError
from botross.core.hub import model_folder
from botross.publish.upload import open_repo
from tests.publish.stand_in import READ_TOKEN

OLD = {"generator/config.json": b"{}", "generator/a.safetensors": b"old" * 50_000}
NEW = {"generator/config.json": b"[]", "generator/b.safetensors": b"new" * 50_000}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def remote(hub):
    """The stand-in's side of tester/painter, which holds OLD."""
    open_repo("painter").upload(OLD)
    return hub.repos["model", "tester/painter"]


def test_an_upload_replaces_our_files_in_one_commit_and_leaves_the_owners(remote):
    remote.commit(OLD | {"notes.txt": b"mine"})
    before = len(remote.commits)
    open_repo("tester/painter").upload(NEW, replacing=["generator/*"])
    assert remote.files == NEW | {"notes.txt": b"mine"}
    assert len(remote.commits) == before + 1


@pytest.mark.parametrize(("token", "cause"), [("", "hf auth login"), ("hf_expired", "401"), (READ_TOKEN, "403")])
@pytest.mark.parametrize("repo_id", ["tester/painter", "tester/new"])
def test_a_token_that_cannot_write_is_refused_on_opening(remote, monkeypatch, repo_id, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(BotRossError, match=cause):
        open_repo(repo_id)


def test_a_refusal_gives_the_hubs_own_reason(hub):
    hub.faults = {"repos/create": ({"error": "Add a payment method"}, 403, {})}
    with pytest.raises(BotRossError, match=r"the Hub refused \(403: Add a payment method\)$"):
        open_repo("tester/app", "space", space_sdk="gradio")


def test_a_bad_id_is_refused_before_any_request(hub, botross):
    with pytest.raises(SystemExit, match="not a repository id"):
        botross("push", "model", "https://huggingface.co/tester/painter")
    with pytest.raises(BotRossError, match="Repo id must"):
        open_repo("tester/my painter/2")
    assert hub.requests == []


def test_a_private_push_never_lands_in_a_public_repository(remote):
    with pytest.raises(BotRossError, match="is public"):
        open_repo("tester/painter", private=True)
    remote.private = True
    assert open_repo("tester/painter").private


@pytest.mark.parametrize("step", ["preupload", "PUT /blobs", "commit"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [(401, "token"), (404, "no such"), (429, "limiting"), (503, "is down"), ("drop", "upload failed")],
)
def test_a_failed_upload_is_explained_changes_nothing_and_can_be_repeated(hub, remote, step, fault, cause):
    repo = open_repo("tester/painter")
    hub.faults = {step: fault}
    with pytest.raises(BotRossError, match=f"^tester/painter: .*{cause}") as failure:
        repo.upload(NEW, replacing=["generator/*"])
    assert "\n" not in str(failure.value)
    assert remote.files == OLD
    hub.faults = {}
    repo.upload(NEW, replacing=["generator/*"])
    assert remote.files == NEW


def test_a_model_comes_by_id_and_revision_without_code_or_pickles(remote):
    first = remote.head
    remote.commit(NEW | {"pipeline.py": b"raise SystemExit", "generator/diffusion_pytorch_model.bin": b"pickle"})
    assert contents(model_folder("tester/painter")) == NEW
    assert contents(model_folder(f"tester/painter@{first}")) == OLD


@pytest.mark.parametrize("fault", [429, 503, "drop"])
def test_with_the_hub_down_a_cached_model_is_used(hub, remote, fault):
    folder = model_folder("tester/painter")
    hub.faults = {"": fault}
    assert model_folder("tester/painter") == folder


@pytest.mark.parametrize(
    ("model", "faults", "cause"),
    [
        ("tester/other", {}, "no such repository.*404"),
        ("tester/painter@v9", {}, "revision.*404"),
        ("tester/painter", {"": 401}, "valid token.*401"),
        ("tester/painter", {"": 429}, "limiting.*later.*429"),
        ("tester/painter", {"": ({}, 429, {"Retry-After": "12"})}, "in 12 seconds"),
        ("tester/painter", {"": ({}, 429, {"RateLimit": '"api";r=0;t=55'})}, "in 55 seconds"),
        ("tester/painter", {"": 503}, "is down.*503"),
        ("tester/painter", {"safetensors": 503}, "is down.*503"),
        ("tester/painter", {"": "drop"}, "disconnected"),
        ("./tester/painter", {}, "neither a folder nor a Hub id"),
        ("", {}, "neither a folder nor a Hub id"),
    ],
)
def test_a_model_that_cannot_be_had_is_an_error_with_the_cause(hub, remote, model, faults, cause):
    hub.faults = faults
    with pytest.raises(BotRossError, match=f"^{model}: .*{cause}"):
        model_folder(model)


def test_a_folder_is_used_as_it_is(hub, tmp_path):
    assert model_folder(str(tmp_path)) == tmp_path
    assert hub.requests == []


def test_a_cached_file_that_is_cut_short_is_downloaded_again(remote):
    (model_folder("tester/painter") / "generator/a.safetensors").write_bytes(b"old")
    assert contents(model_folder("tester/painter")) == OLD
