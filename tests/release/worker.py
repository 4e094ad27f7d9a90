"""A service's worker, on whichever release is on the path. It answers each line of JSON."""

import json
import sys

import cuecard
from cuecard.follow import Follower
from cuecard.follow.formats import chat

problems = []
engine = cuecard.Engine(
    "rules",
    store=sys.argv[1],
    namespace="acme",
    log=lambda record: record["kind"] == "error" and problems.append(record["text"]),
)
follower = Follower(engine, "test", {})
print(json.dumps(cuecard.__file__), flush=True)
for line in sys.stdin:
    path, method, *arguments = json.loads(line)
    session = engine.session(path[0])
    for name in path[1:]:
        session = session.subagent(name)
    if method == "request":
        answer = follower.rewrite(session, chat, *arguments)
    elif method == "plan":
        answer = session.plan
    else:
        answer = getattr(session, method)(*arguments)
    print(json.dumps([answer, problems], default=lambda cue: cue.name), flush=True)
