"""A Hub on loopback, with just enough of its HTTP interface for the real clients to push and load.

It proves layouts, round trips and error handling. It has no Xet storage, card validation or Space builds.
"""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

USER, TOKEN, READ_TOKEN = "tester", "hf_write", "hf_read"
LFS_SUFFIXES = (".safetensors", ".parquet", ".png", ".jpg")
_REPO = r"(?P<repo>[^/]+/[^/]+)"
_API = rf"/api/(?P<kind>model|dataset|space)s/{_REPO}"
_SITE = rf"/(?:(?P<kind>dataset|space)s/)?{_REPO}"


@dataclass
class Repo:
    private: bool
    hardware: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    commits: dict[str, dict[str, bytes]] = field(default_factory=lambda: {"0" * 40: {}})

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head]

    def commit(self, files):
        self.commits[hashlib.sha1(repr((self.head, files)).encode()).hexdigest()] = files
        return self.head


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # by (kind, id)
        self.blobs = {}
        self.requests = []
        self.faults = {}  # a pattern for "METHOD /path" -> a status, (body, status, headers), or "drop" to hang up


class Refusal(Exception):
    def __init__(self, status, code=None):
        self.status, self.code = status, code


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        request = f"{self.command} {unquote(urlsplit(self.path).path)}"
        self.server.requests.append(request)
        fault = next((fault for pattern, fault in self.server.faults.items() if re.search(pattern, request)), None)
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length // 2 if fault == "drop" else length)
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            if fault is None:
                self.route(request)
            elif isinstance(fault, tuple):
                self.reply(*fault)
            elif fault != "drop":
                raise Refusal(fault)
        except Refusal as refusal:
            self.reply({"error": "Refused"}, refusal.status, {"X-Error-Code": refusal.code} if refusal.code else {})

    do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def route(self, request):
        for pattern, action in {
            r"POST /api/repos/create": self.create,
            r"POST /api/validate-yaml": lambda: self.reply({}),
            r"PUT /blobs/(?P<oid>\w+)": self.store_blob,
            rf"GET {_API}/auth-check/write": lambda repo: self.reply({}),
            rf"GET {_API}(/revision/(?P<revision>.+))?": self.describe,
            rf"GET {_API}/tree/(?P<revision>[^/]+)(/(?P<under>.+))?": self.list_tree,
            rf"POST {_API}/paths-info/(?P<revision>.+)": self.describe_paths,
            rf"POST {_API}/preupload/main": self.preupload,
            rf"POST {_API}/commit/main": self.commit,
            rf"POST {_API}/(?P<setting>variables|hardware)": self.configure,
            rf"POST {_SITE}\.git/info/lfs/objects/batch": self.lfs_batch,
            rf"(GET|HEAD) {_SITE}/resolve/(?P<revision>[^/]+)/(?P<name>.+)": self.resolve,
        }.items():
            if match := re.fullmatch(pattern, request):
                arguments = match.groupdict()
                if "repo" in arguments:
                    writes = (
                        self.command in ("POST", "PUT") and "paths-info" not in request
                    ) or "auth-check" in request
                    arguments["repo"] = self.find(arguments.pop("kind") or "model", arguments["repo"], writes)
                if "revision" in arguments:
                    arguments["revision"] = self.find_commit(arguments["repo"], arguments["revision"])
                return action(**arguments)
        raise Refusal(404)

    def find(self, kind, repo_id, writes):
        self.repo_id, repo = repo_id, self.server.repos.get((kind, repo_id))
        known = self.token in (TOKEN, READ_TOKEN)
        if not repo or (repo.private and not known):
            raise Refusal(404 if known else 401, "RepoNotFound")
        if writes:
            self.require_writer(repo_id)
        return repo

    def find_commit(self, repo, revision):
        if revision not in (None, "main", *repo.commits):
            raise Refusal(404, "RevisionNotFound")
        return revision if revision in repo.commits else repo.head

    def require_writer(self, repo_id):
        if self.token != TOKEN or not repo_id.startswith(f"{USER}/"):
            raise Refusal(403 if self.token in (TOKEN, READ_TOKEN) else 401)

    def create(self):
        asked = json.loads(self.body)
        kind, repo_id = asked.get("type", "model"), f"{asked['organization'] or USER}/{asked['name']}"
        self.require_writer(repo_id)
        new = Repo(asked.get("visibility") == "private", asked.get("hardware"))
        status = 200 if self.server.repos.setdefault((kind, repo_id), new) is new else 409
        self.reply({"url": f"{self.server.url}/{'' if kind == 'model' else f'{kind}s/'}{repo_id}"}, status)

    def describe(self, repo, revision):
        siblings = [{"rfilename": name} for name in repo.commits[revision]]
        self.reply({"id": self.repo_id, "sha": revision, "private": repo.private, "siblings": siblings})

    def entries(self, files):
        folders = {name.rsplit("/", 1)[0] for name in files if "/" in name}
        return [{"type": "directory", "path": name, "oid": "0" * 40} for name in sorted(folders)] + [
            {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            for name, content in files.items()
        ]

    def list_tree(self, repo, revision, under):
        prefix, recursive = f"{under}/" if under else "", "recursive=true" in self.path.lower()
        entries = [entry for entry in self.entries(repo.commits[revision]) if entry["path"].startswith(prefix)]
        if under and not entries:
            raise Refusal(404, "EntryNotFound")
        self.reply([entry for entry in entries if recursive or "/" not in entry["path"].removeprefix(prefix)])

    def describe_paths(self, repo, revision):
        asked = unquote(self.body.decode())
        self.reply([entry for entry in self.entries(repo.commits[revision]) if f"={entry['path']}&" in f"{asked}&"])

    def preupload(self, repo):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(LFS_SUFFIXES) else "regular" for path in paths}
        self.reply({"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]})

    def lfs_batch(self, repo):
        objects = json.loads(self.body)["objects"]
        for blob in objects:
            if blob["oid"] not in self.server.blobs:
                blob["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}
        self.reply({"objects": objects})

    def store_blob(self, oid):
        assert hashlib.sha256(self.body).hexdigest() == oid
        self.server.blobs[oid] = self.body
        self.reply({})

    def commit(self, repo):
        files = dict(repo.files)
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        sha = repo.commit(files)
        self.reply({"commitUrl": f"{self.server.url}/{self.repo_id}/commit/{sha}", "commitOid": sha})

    def configure(self, repo, setting):
        asked = json.loads(self.body)
        if setting == "variables":
            repo.variables[asked["key"]] = asked["value"]
        else:
            repo.hardware = asked["flavor"]
        self.reply({"stage": "BUILDING"} if setting == "hardware" else {})

    def resolve(self, repo, revision, name):
        if name not in repo.commits[revision]:
            raise Refusal(404, "EntryNotFound")
        content = repo.commits[revision][name]
        self.reply(content, headers={"X-Repo-Commit": revision, "ETag": hashlib.sha1(content).hexdigest()})

    def reply(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
