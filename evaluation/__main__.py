"""Run the evaluation against an OpenAI-compatible endpoint. A run that was cut off resumes."""

import argparse
import dataclasses
import json
import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from evaluation import report, trial
from evaluation.model import Server
from evaluation.tasks import REPORTED, TUNING, Task, read_tasks


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation", description=__doc__)
    parser.add_argument("results", type=Path, help="a .jsonl file, appended to after each trial")
    parser.add_argument("--url", help="such as http://127.0.0.1:8080/v1; without it, only report")
    parser.add_argument("--model", default="local")
    parser.add_argument("--projects", nargs="+", choices=[*REPORTED, TUNING], default=REPORTED)
    parser.add_argument("--tasks", default="*", help="a glob, such as 'shop/uv/*'")
    parser.add_argument("--arms", nargs="+", choices=trial.ARMS, default=trial.ARMS)
    parser.add_argument("--answers", type=Path, help="a folder that keeps the model's answers")
    parser.add_argument("--opening", default="", help="start each reply of the model with this")
    args = parser.parse_args(argv)

    if args.url:
        if any(result.model != args.model for result in read_results(args.results)):
            parser.error(f"{args.results} holds another model's results")
        tasks = [task for name in args.projects for task in read_tasks(name)]
        tasks = [task for task in tasks if fnmatch(task.id, args.tasks)]
        with tempfile.TemporaryDirectory() as scratch:
            key = os.environ.get("CUECARD_API_KEY", "none")
            answers = args.answers or Path(scratch, "answers")
            server = Server(args.url, args.model, key, answers, args.opening)
            run_all(tasks, args.arms, server, args.results, Path(scratch))
    print(report.table(read_results(args.results)))


def read_results(file: Path) -> list[trial.Result]:
    lines = file.read_text("utf-8").splitlines() if file.exists() else []
    return [trial.Result(**json.loads(line)) for line in lines if line.endswith("}")]


def run_all(
    tasks: list[Task], arms: list[str], server: Server, results: Path, scratch: Path
) -> None:
    # Each rule's first task comes before any second one, so a short run still covers all rules.
    for task in sorted(tasks, key=lambda task: task.number):
        done = [result.arm for result in read_results(results) if result.task == task.id]
        for arm in arms:
            if arm in done:
                continue
            template = scratch / task.project.name
            if not template.exists():
                trial.set_up(task.project, template)
            result = trial.run(task, arm, server, template)
            with results.open("a", encoding="utf-8") as file:
                file.write(json.dumps(dataclasses.asdict(result)) + "\n")
            print(task.id, arm, "succeeded" if result.succeeded else "failed", file=sys.stderr)


if __name__ == "__main__":
    main()
