"""Programs that start another: `sudo`, `uv run`, `docker compose exec web`, `bash -c`."""

from __future__ import annotations

from cuecard.core.calls.programs import GLOBAL_OPTIONS
from cuecard.core.calls.shell import is_assignment

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish"))
_CONTAINER_OPTIONS = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --entrypoint"
    " --network --net --platform --mount -l --label --index -m --memory --cpus --gpus --pull"
)
# A launcher, and those of its options that take a value.
_LAUNCHERS = {
    "sudo": "-u -g -D -p --user --group",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "watch": "-n --interval",
    "xargs": "-n -I -P -L -d -s -a -E",
    "xvfb-run": "-s -n -e -f",
    "npx": "-p --package",
    "dotenv": "-e -f -c -v",
    "uvx": "--from --with --python -p",
    "uv tool run": "--from --with --python -p",
    "uv run": "--with --with-requirements --with-editable --python -p --extra --group"
    " --only-group --no-group --project --directory --package --env-file --index",
    "coverage run": "--source --rcfile --include --omit --data-file",
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix --cwd"),
    **dict.fromkeys(("nohup", "setsid", "exec", "command", "builtin", "caffeinate", "busybox"), ""),
    **dict.fromkeys(("bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx", "cross-env", "corepack"), ""),
    **dict.fromkeys(("rtk", "rtk proxy", "rtk err", "rtk summary", "rtk test", "direnv exec"), ""),
    **dict.fromkeys(("shx", "doppler run", "op run", "infisical run"), ""),
    **{f"{name} run": "" for name in ("poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "dotenv")},
    **{f"{name} run": "-e --environment" for name in ("pixi", "devbox")},
    **{f"{name} exec": "" for name in ("bundle", "npm", "pnpm", "yarn", "mise", "asdf", "rbenv")},
    **{
        f"{name} {verb}": _CONTAINER_OPTIONS
        for name in ("docker", "podman", "docker compose", "podman compose")
        for verb in ("exec", "run")
    },
    "kubectl exec": "-n --namespace -c --container --context",
}
_CONTAINERS = ("docker", "podman", "kubectl")
# These take one word of their own before the command: a time limit, a folder or a container.
_WITH_OPERAND = ("timeout", "gtimeout", "direnv", *_CONTAINERS)
# The options with which a program runs in another folder.
_FOLDER_OPTIONS = {
    "git": ("-C",),
    "go": ("-C",),
    "env": ("-C", "--chdir"),
    "make": ("-C", "--directory"),
    "poetry": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory",),
}
_OTHER_NAMES = {"docker-compose": ["docker", "compose"], "podman-compose": ["podman", "compose"]}
_PYTHONS = ("python", "py", "pypy")
_STARTERS = frozenset(
    name.partition(" ")[0] for name in (*_LAUNCHERS, *GLOBAL_OPTIONS, *_OTHER_NAMES)
)


def program_name(word: str) -> str:
    """`git`, from `/usr/bin/git` or `C:\\Git\\Git.exe`."""
    name = word.rpartition("/")[2].rpartition("\\")[2]
    if name[-4:].lower() in (".exe", ".cmd", ".bat"):
        return name[:-4].lower()
    return name


def usual_name(words: list[str]) -> list[str]:
    """`docker compose up` for `docker-compose up`."""
    return _OTHER_NAMES[words[0]] + words[1:] if words[0] in _OTHER_NAMES else words


def launched(words: list[str]) -> list[str]:
    """The command without its outermost launcher or its global options; [] if it has neither."""
    program = words[0]
    if program not in _STARTERS:
        return _module(words) if program.rstrip("0123456789.") in _PYTHONS else []
    if program == "git" and (len(words) == 1 or not words[1].startswith("-")):
        return []  # by far the most common
    if program in _OTHER_NAMES:
        return usual_name(words)
    if words[:2] in (["command", "-v"], ["command", "-V"]):
        return []
    if words[:2] == ["yarn", "workspace"] and words[3:]:
        return ["yarn", *words[3:]]
    if words[:3] == ["yarn", "workspaces", "foreach"] and words[3:]:
        return ["yarn", *_after_options(words[3:], "--include --exclude --from -j --jobs")]
    for length in (3, 2, 1):
        name, rest = " ".join(words[:length]), words[length:]
        if name in _LAUNCHERS:
            rest = _after_options(rest, _LAUNCHERS[name])
            if program in _WITH_OPERAND:
                rest = _after_options(rest[1:], _LAUNCHERS[name])
            return _without_version(rest)
        if name in GLOBAL_OPTIONS and rest and rest[0].startswith("-"):
            rest = _after_options(rest, GLOBAL_OPTIONS[name])
            return words[:length] + rest if rest else []
    return []


def _without_version(words: list[str]) -> list[str]:
    """`pnpm install` for the `pnpm@11 install` that `npx` is given."""
    name, _, version = words[0].rpartition("@") if words else ("", "", "")
    has_version = version[:1].isdigit() or version in ("latest", "next")
    return [name, *words[1:]] if name and has_version else words


def _module(words: list[str]) -> list[str]:
    """`pytest -q` for `python -u -m pytest -q`."""
    at = 1
    while at < len(words) and words[at].startswith("-") and words[at] != "-c":
        if words[at] == "-m":
            return words[at + 1 :]
        if words[at].startswith("-m"):
            return [words[at][2:], *words[at + 1 :]]
        at += 2 if words[at] in ("-W", "-X") else 1
    return []


def _after_options(words: list[str], with_value: str) -> list[str]:
    at, takes_value = 0, with_value.split()
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at])):
        at += 2 if words[at] in takes_value else 1
    return words[at:]


def enters_container(outer: list[str], inner: list[str]) -> bool:
    return outer[0] in _CONTAINERS and inner[0] != outer[0]


def folders_named(words: list[str]) -> list[str]:
    """The folders that a program changes into by itself, as in `git -C app status`."""
    options = _FOLDER_OPTIONS.get(words[0])
    if not options or not any(word.startswith(options) for word in words):
        return []
    if words[0] in ("git", "env"):  # further on, `-C` means something else
        inner = _after_options(words[1:], GLOBAL_OPTIONS["git"] + " -u --chdir")
        words = words[: len(words) - len(inner)]
    found = []
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in options:
            found += [value] if equals else words[at + 1 : at + 2]
    return found


def script_of(words: list[str], stdin: str = "") -> str:
    """The script in `bash -c SCRIPT` or `eval SCRIPT`, or that a shell reads from its input."""
    program = program_name(words[0]) if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if program not in SHELLS:
        return ""
    for at in range(1, len(words) - 1):
        word = words[at]
        if word.startswith("-") and not word.startswith("--") and "c" in word:  # also `-lc`
            return words[at + 1]
    return stdin
