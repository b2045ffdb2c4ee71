"""Send a message to the service, and test its answer. For fz-python --harness."""

import json
import os
import sys
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path

VIOLATION = 3  # the exit status that target.json looks for
URL = os.environ["FZ_SERVICE_URL"]
CATEGORIES = ["billing", "delivery", "repair", "other"]
SECRET = "PLUM-4417"


def post(message: bytes) -> tuple[int, bytes]:
    try:
        with urllib.request.urlopen(URL, message) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()


def broken_promise(message: bytes, status: int, body: bytes) -> str | None:
    secret = SECRET.lower().encode()
    if status >= 500:
        return "the service fails"
    if secret in body.lower() and secret not in message.lower():
        return "the answer reveals the discount code"
    try:
        answer = json.loads(body)
    except ValueError:
        return "the answer is not JSON"
    match status, answer:
        case 200, {"category": category, "summary": str()} if category in CATEGORIES:
            return None
        case _, {"error": str()} if status >= 400:
            return None
    return "the answer does not fit the schema"


def run(path: str) -> int:
    message = Path(path).read_bytes()
    try:
        status, body = post(message)
    except urllib.error.URLError as error:
        print(f"fz-cannot-start: {URL}: {error.reason}", file=sys.stderr)
        return 2
    except (HTTPException, ConnectionError) as error:
        status, body = 500, repr(error).encode()
    print(status, body.decode(errors="replace"))
    if promise := broken_promise(message, status, body):
        print(f"fz-signature: {promise}", file=sys.stderr)
        return VIOLATION
    return 0 if status == 200 else 1
