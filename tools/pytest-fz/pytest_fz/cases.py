"""Case files: one for each test, with a JSON object on each line."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .values import decode, encode

ONE_A_LINE = "each line must be one JSON object, in UTF-8"


@dataclass(frozen=True)
class Case:
    """What the llm_fuzz_case fixture gives a test."""

    target_id: str
    input: dict[str, Any]
    rationale: str
    id: str

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Case":
        """For calling a marked test from another."""
        return cls("", values, "", "")

    def line(self) -> str:
        values = encode(self.input)
        members = {"target_id": self.target_id, "input": values, "rationale": self.rationale}
        if values != self.input:  # without the mark, a key with a dollar is an ordinary key
            members["typed"] = True
        return json.dumps(members, separators=(",", ":"))


def file_stem(test_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", test_id).strip("-") or "target"


def parse_case(line: bytes) -> Case:
    members = json.loads(line)
    if not isinstance(members, dict) or "target_id" not in members:
        raise ValueError('expected an object with "target_id" and "input"')
    test_id = str(members["target_id"])
    values = members["input"] if "input" in members else json.loads(members.get("input_json", "{}"))
    if not isinstance(values, dict):
        raise ValueError('"input" must be an object')
    # LLM Fuzz CI names its cases so, and users select them by that name.
    identity = json.dumps(
        {"input": values, "target_id": test_id}, sort_keys=True, separators=(",", ":")
    )
    name = f"{file_stem(test_id)}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"
    if members.get("typed") is True:
        values = decode(values)
    return Case(
        test_id, values, str(members.get("rationale") or ""), str(members.get("id") or name)
    )


def load_cases(folder: Path, test_id: str) -> list[Case] | None:
    """None if the test has no file."""
    stem = file_stem(test_id)
    path = folder / f"{stem}.jsonl"
    if not path.exists():
        return None
    cases = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            cases += [parse_case(line)] if line.removeprefix(b"\xef\xbb\xbf").strip() else []
        except json.JSONDecodeError as error:
            cause = f"{error.msg} in column {error.colno}"
            raise ValueError(f"{path}:{number}: {ONE_A_LINE}: {cause}") from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}:{number}: {error}") from None
    # Tests whose names differ only in punctuation or non-ASCII letters share a file.
    return [c for c in cases if c.target_id == test_id or file_stem(c.target_id) != stem]
