#!/usr/bin/env python3
"""GitHub, GitLab and Bugzilla on loopback, as far as fz-mine reads them, with their quirks.

Prints its port, and logs each request to the file named by its argument. The name of a GitHub
repository chooses a fault.
"""

import base64
import json
import sys
import time
from collections import Counter
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

Json = dict[str, Any]
KEY = "s3cret-key"
OLD, NEW = "2020-01-01T00:00:00Z", "2026-06-01T00:00:00Z"


def fenced(name: str) -> str:
    return f"It crashes:\r\n```c\r\nint {name};\n```\r\n"


def github_issue(number: int) -> Json:
    """Number 1 has no body, 2 is a pull request, and 3 has its code in comments."""
    issue: Json = {
        "number": number,
        "title": f"Bug {number}",
        "body": {1: None, 3: "It is slow."}.get(number, fenced(f"v{number}")),
        "user": None,
        "state": "open" if number % 2 else "closed",
        "labels": [{"name": n} for n in ["bug", "ice / crash"][: number % 3 or 2] if number < 7],
        "comments": 3 if number == 3 else 0,
        "updated_at": NEW if number in (3, 4) else OLD,
        "url": f"https://api.example.org/repos/o/r/issues/{number}",
        "html_url": f"https://example.org/o/r/{'pull' if number == 2 else 'issues'}/{number}",
    }
    return issue | ({"pull_request": {}} if number == 2 else {})


ISSUES = [github_issue(number) for number in range(230, 0, -1)]
COMMENTS = [
    {
        "body": body,
        "issue_url": "https://api.example.org/repos/o/r/issues/3",
        "html_url": f"https://example.org/o/r/issues/3#issuecomment-{i}",
    }
    for i, body in enumerate([fenced("said"), None, "> ```c\n> int said;\n> ```\nThanks."])
]
GITLAB_ISSUES = [
    {
        "id": 9000 + iid,
        "iid": iid,
        "title": f"Bug {iid}",
        "description": None if iid == 2 else fenced(f"v{iid}"),
        "state": "opened" if iid % 2 else "closed",
        "labels": ["bug"] if iid < 4 else [],
        "user_notes_count": int(iid < 3),
        "updated_at": "2026-06-01T02:00:00.000+02:00" if iid == 3 else OLD,
        "web_url": f"https://example.org/g/s/p/-/issues/{iid}",
    }
    for iid in range(120, 0, -1)
]
BUGS = [
    {
        "id": number,
        "summary": f"Bug {number}",
        "is_open": number == 5,
        "keywords": ["ice-on-valid-code"] if number == 4 else [],
        "component": "c",
        "last_change_time": NEW if number == 3 else OLD,
    }
    for number in range(5, 0, -1)
]
ATTACHMENTS = {
    70: ("crash.i", b'char *s = "caf\xe9";\r\n', {}),
    71: ("fix.c", b"int patch;\n", {"is_patch": 1}),
    72: ("old.c", b"int old;\n", {"is_obsolete": True}),
    73: ("huge.c", b"int x;\n" * 9000, {}),
    74: ("screen.png", b"\x89PNG\0", {}),
}
asked: Counter[str] = Counter()


class Handler(BaseHTTPRequestHandler):
    route: str
    query: dict[str, str]

    def log_message(self, format: str, *args: Any) -> None:
        key = self.headers["Authorization"] or self.headers["PRIVATE-TOKEN"]
        with open(sys.argv[1], "a") as log:
            print(json.dumps({"path": self.path, "key": key, "time": time.time()}), file=log)

    def reply(self, status: int, body: Any, headers: dict[str, str] | None = None) -> None:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.log_request(status)
        self.send_response_only(status)
        for name, value in ({"Content-Length": str(len(data))} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def page(self, items: list[Json], default: int, overlap: int = 0) -> None:
        """The next page is known only by the cursor in its link."""
        start = int(self.query.get("after", 0))
        end = start + min(int(self.query.get("per_page", default)), 100)
        url = f"http://{self.headers['Host']}{self.route}"
        links = [f'<{url}>; rel="first"']
        if end < len(items):
            query = urlencode(self.query | {"after": str(end - overlap)}, safe=",")
            links.append(f'<{url}?{query}>; rel="next"')
        self.reply(200, items[start:end], {"Link": ", ".join(links)})

    def github_fault(self, name: str) -> bool:
        first, later = asked[self.route] == 1, "after" in self.query
        elsewhere = f"{sys.argv[-1]}/repos/o/r/issues"
        skewed = int(time.time()) + 86400
        spent = {"x-ratelimit-remaining": "0", "Date": formatdate(skewed, usegmt=True)}
        limited = {"message": "You have exceeded a secondary rate limit."}
        faults: dict[str, tuple[bool, int, Any, dict[str, str]]] = {
            "renamed": (True, 301, {}, {"Location": self.path.replace("renamed", "r")}),
            "emigrated": (True, 301, {}, {"Location": elsewhere}),
            "linked-away": (True, 200, ISSUES[:1], {"Link": f'<{elsewhere}>; rel="next"'}),
            "circular": (True, 200, ISSUES[:1], {"Link": f'<{self.path}>; rel="next"'}),
            "private": (self.headers["Authorization"] != f"Bearer {KEY}", 404, {}, {}),
            "echo": (True, 401, {"message": f"Bad \x1b[2J{self.headers['Authorization']}"}, {}),
            "forbidden": (True, 403, {"message": "Resource not accessible"}, {}),
            "spent": (first, 403, {}, spent | {"x-ratelimit-reset": str(skewed)}),
            "spent-for-good": (True, 403, {}, spent | {"x-ratelimit-reset": str(skewed * 2)}),
            "retry-403": (first, 403, limited, {"Retry-After": "1"}),
            "retry-429": (first, 429, limited, {"Retry-After": "1"}),
            "secondary": (True, 403, limited, {}),
            "halved": (first, 200, b'[{"num', {"Content-Length": "999"}),
            "failing": (later, 502, b"<html>", {"Retry-After": "0"}),
            "portal": (True, 200, b"<html>Please log in", {}),
            "shapeless": (True, 200, [7, None, {"title": 1, "labels": [2, {}], "body": []}], {}),
        }
        if name == "stalling" and later:
            self.rfile.read()
            return True
        happens, status, body, headers = faults.get(name, (False, 0, None, {}))
        if happens:
            self.reply(status, body, headers)
        return happens

    def github(self, name: str, rest: str) -> None:
        labels = set(filter(None, self.query.get("labels", "").split(",")))
        if not self.headers["User-Agent"]:
            self.reply(403, b"Request forbidden by administrative rules.")
        elif "page" in self.query:
            self.reply(422, {"message": "Please use cursor based pagination"})
        elif self.github_fault(name):
            return
        elif rest in ("issues/comments", "issues/3/comments"):
            self.page(COMMENTS, 30)
        else:
            chosen = [
                issue
                for issue in ISSUES
                if self.query.get("state", "open") in ("all", issue["state"])
                and issue["updated_at"] >= self.query.get("since", "")
                and labels <= {label["name"] for label in issue["labels"]}
            ]
            self.page(chosen, 30, overlap=1)

    def gitlab(self, project: str, rest: str) -> None:
        if project != "g%2Fs%2Fp":
            self.reply(404, {"message": "404 Project Not Found"})
        elif rest == "issues":
            self.page(GITLAB_ISSUES, 20)
        elif self.headers["PRIVATE-TOKEN"] != KEY:
            self.reply(401, {"message": "401 Unauthorized"})
        elif rest == "issues/2/notes":
            notes = [(7, False, "said"), (8, True, "system")]
            self.page([{"id": i, "system": s, "body": fenced(n)} for i, s, n in notes], 20)
        else:
            self.page([], 20)

    def attachment(self, number: int) -> Json:
        name, data, flags = ATTACHMENTS[number]
        item = {"id": number, "file_name": name, "size": len(data), "is_patch": 0} | flags
        if self.query.get("exclude_fields") != "data":
            item["data"] = base64.b64encode(data).decode()
        return item

    def bugzilla(self, parts: list[str]) -> None:
        match parts:
            case _ if self.query.get("api_key", KEY) != KEY:
                message = f"The API key {self.query['api_key']} is invalid."
                self.reply(200, {"error": True, "code": 306, "message": message})
            case ["bug"] if self.query.get("product") != "the cc":
                self.reply(400, {"error": True, "message": "You may not search without terms."})
            case ["bug"]:
                start = int(self.query["offset"])
                self.reply(200, {"bugs": BUGS[start : start + 2]})
            case ["bug", "4", "comment"] if asked[self.route] == 1:
                self.reply(429, b"Slow down", {"Retry-After": "0"})
            case ["bug", number, "comment"]:
                texts = [f"This fails:\n\nint f{number}(void)\n{{\n  return 1;\n}}\n\nIt did not."]
                if number == "2":
                    texts = ["See the attachment.", "Reduced:\n\nint said;"]
                comments = [{"count": i, "text": text} for i, text in enumerate(texts)]
                self.reply(200, {"bugs": {number: {"comments": comments}}})
            case ["bug", "attachment", number]:
                self.reply(200, {"attachments": {number: self.attachment(int(number))}})
            case ["bug", number, "attachment"]:
                items = [self.attachment(n) for n in ATTACHMENTS if number == "2"]
                self.reply(200, {"bugs": {number: items}})

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        self.route, self.query = url.path, dict(parse_qsl(url.query))
        asked[self.route] += 1
        match self.route.split("/")[1:]:
            case ["repos", _, name, *rest] | ["api", "v3", "repos", _, name, *rest]:
                self.github(name, "/".join(rest))
            case ["api", "v4", "projects", project, *rest]:
                self.gitlab(project, "/".join(rest))
            case ["bugzilla", "rest.cgi", *rest] | ["rest", *rest]:
                self.bugzilla(rest)
            case _:
                self.reply(404, b"<html>Not found")


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
