"""Send one prompt to the person's own agent, and get its text back."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

from cuecard import clis, places
from cuecard.clis.setup import Launch, Outcome
from cuecard.core.text import decoded, printable
from cuecard.installing.wiring import Wiring
from cuecard.loading.problems import Problem
from cuecard.workspace.processes import kill_with_descendants

_KEY = "CUECARD_API_KEY"  # our own, so that a key meant for one provider never goes to another
_QUOTED_CHARS = 400
_AT = "\N{SMALL COMMERCIAL AT}"
_ADVICE = {
    401: f"Put a valid key in {_KEY}.",
    403: f"Check that the key in {_KEY} may use this model.",
    429: "That is a rate limit: try again later.",
}
_CANNOT_READ = "You cannot read the project's files. Work from this message alone."


class AgentError(Exception):
    """Its text tells the person what went wrong, and what to do."""


@dataclass
class Reply:
    text: str
    tokens: int | None  # in and out, if the host tells


def installed(project: str) -> list[str]:
    """The hosts whose program is on PATH. Those that cuecard is installed for come first."""
    found = [host for host in clis.NAMES if _program(host, project)]
    return sorted(found, key=lambda host: not _has_cuecard(host, project))


def ask(
    agent: str, prompt: str, project: str, model: str | None = None, seconds: float = 900
) -> Reply:
    """`agent` is a host or a URL. A line before the prompt says where the project can be read."""
    if agent in clis.NAMES:
        return _ask_host(agent, prompt, os.path.realpath(project), model, seconds)
    if agent.lower().startswith(("http://", "https://")):
        return _ask_endpoint(agent, f"{_CANNOT_READ}\n\n{prompt}", model, seconds)
    raise AgentError(
        f"`{printable(agent)}` is no agent that cuecard knows. Name one of"
        f" {', '.join(clis.NAMES)}, or the URL of an OpenAI-compatible endpoint."
    )


def _quoted(words: str) -> str:
    words = " ".join(words.split())
    return f' It said: "{printable(words, _QUOTED_CHARS)}"' if words else ""


# A host's program


def _has_cuecard(host: str, project: str) -> bool:
    for place in (project, None):
        with suppress(Problem):  # `doctor` says what is wrong with a host's settings
            if Wiring(clis.setup_of(host), place).hooks():
                return True
    return False


def _search_path(project: str) -> list[str]:
    """PATH without what the project could have supplied, for the host and its interpreter."""
    folders = filter(os.path.isabs, os.get_exec_path())
    return [folder for folder in folders if not places.may_be_shipped(folder, project)]


def _program(host: str, project: str) -> str | None:
    """Windows adds the working folder to any search, and what it finds there is relative."""
    name = clis.setup_of(host).program
    found = (shutil.which(name, path=folder) for folder in _search_path(project))
    return next((path for path in found if path and os.path.isabs(path)), None)


def _ask_host(host: str, prompt: str, project: str, model: str | None, seconds: float) -> Reply:
    setup = clis.setup_of(host)
    name, program = setup.program, _program(host, project)
    if not program:
        raise AgentError(
            f"`{name}` is not on PATH, outside the project. Install it, or name another agent."
        )
    launch = setup.launch(project)
    command = [program, *launch.arguments, *([f"--model={model}"] if model else [])]
    place = f"The project is in {project}. You can only read and search it."
    if launch.expands_mentions:
        place += f" In this message and in your answer, {_AT} stands for the at sign."
        prompt = prompt.replace("@", _AT)
    prompt = f"{place if launch.can_read else _CANNOT_READ}\n\n{prompt}"
    try:
        status, printed, complaint = _run(command, launch, prompt, project, seconds)
    except OSError as error:
        raise AgentError(f"`{name}` could not be started: {printable(str(error))}.") from None
    outcome, other_lines = Outcome(), []
    for line in printed.split("\n"):
        try:
            setup.note(outcome, json.loads(line))
        except (ValueError, LookupError, TypeError):
            other_lines.append(line)
    if status == 0 and outcome.text.strip() and not outcome.error:
        text = outcome.text.replace(_AT, "@") if launch.expands_mentions else outcome.text
        return Reply(text, outcome.tokens or None)
    last_words = (complaint.strip() or "\n".join(other_lines))[-_QUOTED_CHARS:]
    what = "failed" if status or outcome.error else "gave an empty answer"
    if status is None:
        what = f"gave no answer in {seconds:g} seconds"
    raise AgentError(
        f"{host} {what}.{_quoted(outcome.error or last_words)} Run `{name}` to check that you are"
        " logged in and within your limits, then try again."
    )


def _run(
    command: list[str], launch: Launch, prompt: str, project: str, seconds: float
) -> tuple[int | None, str, str]:
    """The status, or None if it was cut off, and what it printed on each stream."""
    if command[0].lower().endswith((".cmd", ".bat")) and set("".join(command[1:])) & set("&|<>^%"):
        raise OSError("Windows would read one of & | < > ^ % in its arguments as a command")
    # Hosts also load settings from the folders above, so not in the /tmp that all users share.
    parent = places.cache_folder()
    if places.may_be_shipped(parent, project):
        raise OSError(f"{parent} is inside the project. Set CUECARD_HOME to a folder outside it")
    os.makedirs(parent, mode=0o700, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as given,  # files, since a descendant can hold a pipe open
        tempfile.TemporaryFile() as printed,
        tempfile.TemporaryFile() as complaint,
    ):
        for name, content in launch.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(json.dumps(content), "utf-8")
        given.write(prompt.encode("utf-8", "replace"))
        given.seek(0)
        env = {name: value for name, value in os.environ.items() if name != _KEY}
        env |= {"CUECARD_OFF": "1", "PWD": folder, "PATH": os.pathsep.join(_search_path(project))}
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=env | launch.environment,
            stdin=given,
            stdout=printed,
            stderr=complaint,
            start_new_session=True,  # with no terminal, it cannot wait for the person
        )
        try:
            status = child.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            kill_with_descendants(child.pid)
            child.wait()
        printed.seek(0)
        complaint.seek(0)
        return status, decoded(printed.read()), decoded(complaint.read())


# An OpenAI-compatible endpoint


def _ask_endpoint(url: str, prompt: str, model: str | None, seconds: float) -> Reply:
    if not model:
        raise AgentError("An endpoint needs the name of a model. Give it with --model.")
    key = os.environ.get(_KEY, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise AgentError(f"{_KEY} holds a character that no key has. Set it again.")
    message = {"role": "user", "content": prompt}
    try:
        status, body = _post(url, key, {"model": model, "messages": [message]}, seconds)
    except TimeoutError:
        what = f"The endpoint gave no answer in {seconds:g} seconds."
        raise AgentError(f"{what} Try again, or choose a faster model.") from None
    except (OSError, ValueError, HTTPException) as error:
        cause = printable(_masked(str(error), key), _QUOTED_CHARS)
        raise AgentError(f"The endpoint could not be reached: {cause}. Check the URL.") from None
    with suppress(ValueError, RecursionError):
        match answer := json.loads(body):
            case {"choices": [{"message": {"content": str(text)}}, *_]} if text.strip():
                match answer:
                    case {"usage": {"total_tokens": int(tokens)}}:
                        return Reply(text, tokens)
                return Reply(text, None)
    what = "gave no text" if status == 200 else f"answered with status {status}"
    advice = _ADVICE.get(status, "Check the URL and the model's name. No redirect is followed.")
    raise AgentError(f"The endpoint {what}.{_quoted(_masked(body, key))} {advice}")


def _masked(text: str, key: str) -> str:
    return text.replace(key, f"${_KEY}") if key else text


def _post(url: str, key: str, body: dict[str, object], seconds: float) -> tuple[int, str]:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise AgentError(f"Take the name and password out of the URL. A key goes in {_KEY}.")
    path = (parts.path.rstrip("/") or "/v1").removesuffix("/chat/completions")
    address = parts._replace(path=f"{path}/chat/completions").geturl()
    headers = {"Content-Type": "application/json", "User-Agent": "cuecard"}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}
    request = urllib.request.Request(address, json.dumps(body).encode(), headers)
    deadline, received = time.monotonic() + seconds, b""
    with urllib.request.build_opener(_AnyStatus).open(request, timeout=seconds) as response:
        while piece := response.read1(65536):  # some send spaces for as long as a model thinks
            received += piece
            if time.monotonic() > deadline:
                raise TimeoutError
        return response.status, decoded(received)


class _AnyStatus(urllib.request.HTTPErrorProcessor):
    """Hands back each response as it is, and so follows no redirect."""

    def http_response(
        self, request: urllib.request.Request, response: HTTPResponse
    ) -> HTTPResponse:
        return response

    https_response = http_response
