"""Usage: pipeline_step.py FILE NAME. Prints the shell of an action's step or of a GitLab job."""
import sys

import yaml

with open(sys.argv[1], encoding="utf-8") as file:
    document = yaml.safe_load(file)
if "runs" in document:
    print(*(step["run"] for step in document["runs"]["steps"] if step.get("id") == sys.argv[2]))
else:
    job = document[sys.argv[2]]
    print(*document[job["extends"]]["before_script"], *job["script"], sep="\n")
