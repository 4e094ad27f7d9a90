"""The engine: rules, a state and events go in; cues and a new state come out.

Nothing here touches a file, the clock or the network, and nothing knows a built-in reminder, a
host or a program. Trigger fields, signals and values come from the senses: see `update.py`.

The hook imports all of it on every tool call, so modules load nothing slow at import: no `re`,
`typing` or `dataclasses`. That is why they set `TYPE_CHECKING = False` themselves.
"""
