"""GitHub's issues and their comments, kept in issues.ndjson and comments-N.ndjson here.

The file `fault` there holds words that spoil replies. Of the list: `unlisted`, `unlistable` and
`shapeless`. Of a creation: `refuse`; or, once the issue is made, `drop` (hang up), `stall` (never
answer), `half` (stop midway) and `nameless` (name no issue).
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

ISSUES = Path("issues.ndjson")


def store(path):
    thread = re.search(r"/issues/(\d+)/comments", path)
    return Path(f"comments-{thread[1]}.ndjson") if thread else ISSUES


def items(file):
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def faults():
    return Path("fault").read_text().split() if Path("fault").exists() else []


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, value, link=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if link:
            self.send_header("Link", f'<{link}>; rel="next"')
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if status == 201 and "half" in faults() else body)

    def do_GET(self):
        url = urlparse(self.path)
        query = parse_qs(url.query)
        if "unlistable" in faults() or (store(url.path) == ISSUES and query["state"] != ["all"]):
            return self.reply(404, {"message": "Not Found"})
        if "shapeless" in faults():
            return self.reply(200, {})
        start = int(query.get("after", ["0"])[0])
        rest = [] if "unlisted" in faults() else items(store(url.path))[start:]
        link = f"{url.path}?state=all&after={start + 2}" if len(rest) > 2 else None
        self.reply(200, rest[:2], link)

    def do_POST(self):
        issue = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != "Bearer token" or "refuse" in faults():
            return self.reply(410, {"message": "Issues are disabled"})
        if len(issue["body"]) > 65536 or len(issue.get("title", "")) > 256:
            return self.reply(422, {"message": "Validation Failed"})
        issue["html_url"] = f"https://example.com/issues/{len(items(store(self.path))) + 1}"
        with store(self.path).open("a") as file:
            print(json.dumps(issue), file=file)
        if "stall" in faults():
            threading.Event().wait()
        if "drop" not in faults():
            self.reply(201, {} if "nameless" in faults() else issue)


ISSUES.touch()
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
