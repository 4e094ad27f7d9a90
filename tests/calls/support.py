from cuecard.calls.reading import call_event


def call(tool, own=None, project="/p", cwd=None, **args):
    return call_event("after_tool", tool, args, own or {}, project, cwd or project)


def line(command, tool="Bash", **options):
    return call(tool, command=command, **options)


def files(event):
    return [(file.kind, file.relative) for file in event.files]
