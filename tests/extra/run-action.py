"""Run the steps of a composite action as GitHub's runner would.

run-action.py FOLDER [INPUT=VALUE...]   ends by printing the outputs as JSON
run-action.py FOLDER --as-workflow      prints the steps as a workflow, which actionlint can check
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

folder = Path(sys.argv[1]).resolve()
action = yaml.safe_load((folder / "action.yml").read_text())
steps = action["runs"]["steps"]

if sys.argv[2:] == ["--as-workflow"]:
    inputs = {name: {**spec, "type": "string"} for name, spec in action["inputs"].items()}
    outputs = {name: spec["value"] for name, spec in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": steps}
    yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}, sys.stdout)
    sys.exit()

inputs = {name: spec["default"] for name, spec in action["inputs"].items()}
inputs.update(argument.split("=", 1) for argument in sys.argv[2:])
context = {f"inputs.{name}": value for name, value in inputs.items()}


def expand(text):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context.get(match[1], ""), text)


for step in steps:
    assert step.keys() <= {"name", "id", "shell", "working-directory", "run", "env"}
    with tempfile.NamedTemporaryFile("r") as output:
        env = {name: expand(value) for name, value in step.get("env", {}).items()}
        status = subprocess.call(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"])],
            cwd=expand(step.get("working-directory", ".")),
            env={**os.environ, **env, "GITHUB_ACTION_PATH": folder, "GITHUB_OUTPUT": output.name},
        )
        for name, value in (line.split("=", 1) for line in output.read().splitlines()):
            context[f"steps.{step['id']}.outputs.{name}"] = value
    if status:
        break
print(json.dumps({name: expand(spec["value"]) for name, spec in action["outputs"].items()}))
sys.exit(status)
