"""Give a local Galaxy's one user our workflows, and print that user's API key. Run by Galaxy's own Python."""

import sys
from pathlib import Path

import requests
import yaml
from bioblend.galaxy import GalaxyInstance

WORKFLOWS = Path(__file__).resolve().parent.parent / "workflows"


def prepare_user(url: str, bootstrap_key: str) -> str:
    requests.get(url, timeout=300).raise_for_status()  # The first visit makes the user.
    users = GalaxyInstance(url, bootstrap_key).users
    key = users.get_or_create_user_apikey(users.get_users()[0]["id"])
    workflows = GalaxyInstance(url, key).workflows
    present = {workflow["name"] for workflow in workflows.get_workflows()}
    for path in sorted(WORKFLOWS.glob("*.gxwf.yml")):
        if (workflow := yaml.safe_load(path.read_text()))["label"] not in present:
            workflows.import_workflow_dict(workflow)
    return key


if __name__ == "__main__":
    print(prepare_user(sys.argv[1], Path(sys.argv[2]).read_text()))
