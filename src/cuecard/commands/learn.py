"""`cuecard learn`."""

import sys
from pathlib import Path

import click

from cuecard.commands import learn_report, options, prove
from cuecard.commands.learn_run import Run, project_here, read_answer
from cuecard.commands.options import DRY_RUN_NOTE
from cuecard.commands.output import counted, say, tell
from cuecard.learning import agents, answers, briefing, corrections, memory, rounds
from cuecard.learning.catalog import Catalog
from cuecard.learning.passages import Prompt

_WHAT_YOU_TYPED = (
    "It is sent what you typed in recent sessions, and a little of what came before each prompt,"
    " with keys masked."
)
_BY_FILE = "Save that JSON in a file, and run `cuecard learn --corrections --answer FILE`."


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option(
    "--with",
    "agent",
    metavar="HOST",
    help="Have this agent settle the open passages: a host such as claude-code, or the URL of an"
    " OpenAI-compatible endpoint.",
)
@click.option("--model", metavar="NAME", help="The agent's model. A URL needs one.")
@click.option(
    "--prompt", "as_brief", is_flag=True, help="Write nothing, and print the brief for an agent."
)
@click.option(
    "--answer",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Check, write and prove an agent's answer to the brief, and print what to repair.",
)
@click.option(
    "--check",
    "only_check",
    is_flag=True,
    help="Write nothing, and exit with 1 if a passage is new, changed or gone since the last run.",
)
@click.option(
    "--corrections",
    "only_corrections",
    is_flag=True,
    help="In place of learning, have the agent list what you keep repeating in recorded sessions.",
)
@options.tools("FILES are the policy of a service whose agent has these tools.")
@prove.history
@options.dry_run
@options.as_json
def learn(
    files: tuple[str, ...],
    agent: str | None,
    model: str | None,
    as_brief: bool,
    answer: str | None,
    only_check: bool,
    only_corrections: bool,
    tools: str | None,
    sessions: tuple[Path, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Turn the rules in AGENTS.md, CLAUDE.md and the like into reminders.

    Templates settle the few sentences that cannot be misread, and your own agent the rest. Each
    reminder is proven on the project's past, and goes into .cuecard/reminders/learned/. FILES are
    read beside the usual ones.

    \b
    Examples:
      cuecard learn
      cuecard learn --with claude-code
      cuecard learn CONTRIBUTING.md --dry-run
      cuecard learn policy.md --tools tools.json --history chats/ --with claude-code
    """
    options.refuse_together(with_=agent, prompt=as_brief, answer=answer, check=only_check)
    options.refuse_together(prompt=as_brief, json=as_json)
    options.refuse_together(with_=agent, dry_run=dry_run)
    if tools and not files:
        raise click.UsageError("--tools needs the policy's file: cuecard learn FILE --tools FILE")
    if only_corrections:
        options.refuse_together(corrections=True, check=only_check)
        if not (agent or as_brief or answer or (agent := _agreed(project_here(), _WHAT_YOU_TYPED))):
            raise click.ClickException("this needs an agent: add --with HOST, or --prompt")
        _list_corrections(sessions, agent, model, answer, as_json)
        return
    run = Run(sessions, files, tools=tools)
    catalog = run.catalog
    if only_check:
        sys.exit(learn_report.print_changes(catalog, as_json) or bool(catalog.problems))

    run.begin(proves_all=not answer or as_json)
    if as_brief:
        how = briefing.BY_FILE.format(command="learn")
        say(briefing.brief(catalog, catalog.waiting(), how, run.proofs))
        sys.exit(run.failed)
    if answer:
        run.take_answer(answer, quietly=as_json)
    if not dry_run:
        run.save()
    if agent:
        run.consult(agent, model)
    if as_json:
        learn_report.print_entries(catalog, run.proofs, run.failures)
    else:
        learn_report.print_summary(catalog, {} if answer else run.proofs, run.failures)
        if dry_run:
            say(DRY_RUN_NOTE)
        elif not (agent or answer) and (agent := _offer(catalog)):
            run.consult(agent, model)
            learn_report.print_summary(catalog, run.proofs, run.failures)
    sys.exit(run.failed)


def _list_corrections(
    sessions: tuple[Path, ...],
    agent: str | None,
    model: str | None,
    answer: str | None,
    as_json: bool,
) -> None:
    """With neither an `agent` nor an `answer`, the brief is printed."""
    project = project_here()
    typed: list[Prompt] = []
    prove.Past(project, 0, sessions).proofs([], lambda one: typed.extend(corrections.typed_in(one)))
    if len({prompt.session for prompt in typed}) < corrections.FEWEST_SESSIONS:
        cause = "found fewer than two recorded sessions; name some with --history"
        raise click.ClickException(cause)
    prompts, known = corrections.by_id(typed), [one.text for one in memory.passages(project)]
    if answer:
        reply = read_answer(answer)
    elif agent:
        tell(f"Asking {agent} what you keep repeating…")
        brief = corrections.brief(prompts, known, briefing.BY_REPLY)
        try:
            reply = agents.ask(agent, brief, project, model).text
        except agents.AgentError as error:
            raise click.ClickException(str(error)) from None
    else:
        say(corrections.brief(prompts, known, _BY_FILE))
        return
    learn_report.print_corrections(
        corrections.repeated(answers.entries_in(reply, "the answer"), prompts), as_json
    )


def _agreed(project: str, purpose: str) -> str | None:
    """The agent that the person agrees to ask. Only a person at a terminal can."""
    found = agents.installed(project) if options.is_at_a_terminal() else []
    if not found:
        return None
    say(f"\nFound {found[0]}, which runs on your own account and at its cost. {purpose}")
    return found[0] if click.confirm(f"Ask {found[0]}?") else None


def _offer(catalog: Catalog) -> str | None:
    batches = rounds.batches(catalog)[: rounds.MAX_BATCHES]
    if not batches:
        return None
    passages = [passage for batch in batches for passage in batch]
    names = list(dict.fromkeys(passage.source.name for passage in passages))
    names += dict.fromkeys(passage.source.tools for passage in passages if passage.source.tools)
    sent = briefing.material(catalog, passages, {}) + briefing.tools(catalog, passages)
    size = len(sent.encode()) // 1000 + 1
    purpose = (
        f"It is sent {counted(len(passages), 'passage')} ({size} KB) of {', '.join(names)}, and"
        " a few lines of your commits and sessions where its reminders fire, with keys masked."
        f" That takes {len(batches)} to {len(batches) * rounds.ROUNDS} requests."
        " It can read the project, and change nothing."
    )
    return _agreed(catalog.project, purpose)
