"""Bans of a command, of a flag, or of an action such as force-pushing."""

import re

from cuecard.learning.drafts import BEFORE, Draft, any_of, before, held, one_or_all, slug
from cuecard.learning.reading.bans import Ban
from cuecard.learning.reading.document import Document
from cuecard.learning.reading.statements import Statement
from cuecard.learning.reading.terms import Term
from cuecard.learning.shapes.commands import Quoted, pattern_of, quoted
from cuecard.learning.vocabulary import Target, named_in, phrase, says, words

_SHORT_BAN = 4  # words: a longer one may hold a limit that is not understood


def commands(ban: Ban, document: Document) -> list[Draft]:
    is_running = not ban.part.verb or ban.verb_is("running")
    if says("in_scripts", ban.rest) or not (is_running or says("by_means_of", ban.part.text)):
        return []
    wanted = _wanted_commands(ban.statement, document)
    if ban.of("flag"):
        targets = [target for flag in ban.of("flag") if (target := _flag_target(flag, ban))]
    else:
        found = [command for term in ban.of("command") if (command := quoted(term.text))]
        targets = [_command_target(command, ban, wanted) for command in found if is_running]
        # "Never run `find` from the root" is no reason to hold every `find`.
        is_limited = not says("no_limit", ban.rest) and "directly" not in ban.rest
        is_too_wide = is_limited and all(c.text in words("everyday_program") for c in found)
        if is_too_wide and not wanted and not any("not" in t.triggers[0] for t in targets):
            return []
    if not targets:
        return []
    target = any_of(targets)
    draft = held("no-" + target.name, target, ban.is_firm or "without `" in ban.rest)
    if wanted and wanted[0].sample != target.example["command"]:
        draft.silent = [BEFORE | {"command": wanted[0].sample}]
        uses = any_of([*targets, *(command.any_use() for command in wanted)]).triggers
        draft.occasions = before([{k: v for k, v in use.items() if k != "not"} for use in uses])
    return [draft]


def _wanted_commands(statement: Statement, document: Document) -> list[Quoted]:
    terms = statement.terms_in("command", "want", "plain")
    for sentence in statement.sentence.later()[:1]:
        terms += document[sentence].terms_in("command", "want")
    return [command for term in terms if (command := quoted(term.text))]


def _command_target(command: Quoted, ban: Ban, wanted: list[Quoted]) -> Target:
    """Its uses, but not those in the form that the rule asks for."""
    target = command.exact_use()
    (trigger,) = target.triggers
    missing = ban.part.terms("flag", ban.rest) if "without" in ban.rest else []
    fuller = [form for other in wanted if (form := other.beyond(command))]
    takes_files = any(o.words == command.words and o.text != command.text for o in wanted)
    if missing:
        trigger["not"] = {"command": pattern_of([*command.task, missing[0].text.split()[0]])}
    elif fuller:
        trigger["not"] = one_or_all(fuller)
    elif command.text in words("filter"):
        use = f"{command.text} *"
        target.example = {"command": f"{command.text} word file"}
        target.triggers = [{"command_pattern": use, "exclude_command": f"*| {use}"}]
    elif any(_is_another_spelling(other, command) for other in wanted):
        target.triggers = [{"command_pattern": command.sample + "{, *}"}]
    elif takes_files or (ban.statement.says("bare") and not command.flags):
        target.triggers = [{"command_pattern": command.sample + "{, 2>&1}"}]
    return target


def _is_another_spelling(wanted: Quoted, banned: Quoted) -> bool:
    """`command` takes `python3` for `python`, and `docker compose` for `docker-compose`."""
    same_name = wanted.program.rstrip("0123456789.") == banned.program.rstrip("0123456789.")
    same_name = same_name or banned.program.startswith(wanted.program + "-")
    return same_name and wanted.program != banned.program


def _flag_target(flag: Term, ban: Ban) -> Target | None:
    """A flag is banned on the command that the rule speaks of, or else on any."""
    name = re.split(r"[ =]", flag.text)[0]
    named = [term for term in ban.statement.terms if term.kind == "command"]
    command = quoted(named[0].text) if named else None
    if command:
        task = command.task
    elif name in words("git_flag"):
        task = ["git"]
    elif "push" in ban.statement.text.lower():
        task = ["git", "push"]
    elif len(name) > 2:
        task = ["*"]
    else:
        return None  # `-f` means something else to each program
    pattern = " ".join([*task, name])
    return Target(slug(pattern), [{"command": pattern}], {"command": pattern.replace("*", "tool")})


def actions(ban: Ban) -> list[Draft]:
    if ban.is_for_others or (ban.part.marker == "no" and not ban.statement.says("starts_with_no")):
        return []
    text = re.sub(r"(?<=[a-z])/(?=[a-z])", " or ", ban.part.plain)
    drafts = []
    for action in named_in(text, "action", where="<at_a_verb>") + _on_a_branch(ban):
        is_whole = action.entry.get("always_a_break") or len(text.split()) <= _SHORT_BAN
        draft = held(f"no-{action.name}", action, is_whole and not ban.is_conditional)
        if ban.statement.says("asked") and "asked" in action.entry:
            prompt = {"event": "prompt", "message_regex": "(?i)" + action.entry["asked"]}
            draft.unless, draft.shows_break = [{"seen": prompt}], False
        drafts.append(draft)
    return drafts


def implied(statement: Statement) -> list[Draft]:
    """ "Open pull requests as drafts" bans any other."""
    found = named_in(statement.text, "action", "wanted_as") if statement.having("want") else []
    return [held(f"no-{action.name}", action, statement.says("insists")) for action in found]


def _on_a_branch(ban: Ban) -> list[Target]:
    found = phrase("on_a_branch").match(ban.part.text)
    branch = ban.part.terms(text=found["branch"])[0].text if found else ""
    if not found or not re.fullmatch(r"\w[\w./-]*", branch):
        return []
    action = found["action"].lower()
    if action not in ("push", "commit"):
        opening = {"command": f"gh pr create --base {branch}"}
        return [Target(slug("pull request to", branch), [opening], opening)]
    if branch in ("main", "master"):
        return []  # stock.toml has these
    if action == "commit":
        committing = {"command": "git commit", "branch": branch}
        return [Target(slug("commit on", branch), [committing], committing)]
    pushing = {"command": f"git push * {{,*:}}{branch}"}
    return [Target(slug("push to", branch), [pushing], {"command": f"git push origin {branch}"})]
