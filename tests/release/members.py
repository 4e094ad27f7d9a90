"""What a program can reach in the exported classes. This also runs on the first release."""

import inspect

import cuecard


def arguments(path, function):
    """A line for each argument, and one for those that a caller must give."""
    found, required = set(), []
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        place = position if one.kind <= one.POSITIONAL_OR_KEYWORD else one.kind.description
        line = f"argument {path} {one.name} {place}"
        if one.default is not one.empty:
            line += " = a function" if callable(one.default) else f" = {one.default!r}"
        elif one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            required.append(one.name)
        found.add(line)
    return found | {f"required {path} ({', '.join(required)})"}


def members(path, instance, kind=None):
    """Whatever looks public, with the arguments of each method."""
    kind, found = kind or type(instance), set()
    for name in dir(instance):
        is_inherited = isinstance(instance, Exception) and hasattr(Exception, name)
        if not name.startswith("_") and not is_inherited:
            found.add(f"member {path} {name}")
            if inspect.isroutine(method := getattr(kind, name, None)):
                found |= arguments(f"{path}.{name}", method)
    return found


def exported_classes():
    events = []
    reminder = cuecard.Reminder("any", "Text.", predicate=lambda event: not events.append(event))
    engine = cuecard.Engine(reminder, builtins=False)
    session = engine.session()
    (cue,) = session.after_tool("Edit", {"path": "a.py"})
    problem, result = cuecard.Problem("a.md", 1, "cause"), cuecard.ToolResult("Edit")
    found = set()
    for instance in (engine, session, reminder, cue, events[0], problem, result):
        found |= members(f"cuecard:{type(instance).__name__}", instance)
    return found
