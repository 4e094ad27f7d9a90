"""The only English that cuecard reads. `senses/sentences.py` matches each as a whole sentence.

`a|b` is a choice, `[a]` may be left out, and `*` is any words. These stand for one word:
`<code>` a span in backticks, `<text>` one in backticks or quotes, `<path>` a span in backticks or
a word with a dot or slash, and `<name>` or `<word>` any. What is asked for is the `<code>`,
`<path>` or `<name>`.
"""

SPELLINGS = {"do not": "don't", "dont": "don't", "cannot": "can't", "will not": "won't"}

# The person

# These may stand around a sentence, and change nothing.
OPENERS = (
    "please|just|now|ok|okay|yes|sorry|also|and|then|actually",
    "this once|time",
    "for now",
    "can|could you",
)
CLOSERS = ("please|thanks|now|today", "this once|time", "for now|me", "by hand")

RUN = ("run|execute|use|try [this|these] <code>", "run <code> [and] [then] <code>")
DO_NOT_RUN = (
    "don't|never run|rerun|re-run [any|the] <name> [command|commands]",
    "no need to run|rerun|re-run [any|the] <name> [command|commands]",
    "skip [running] [the] <name>",
)
NO_TESTS = (
    "don't test [it|this|anything]",
    "no need to test [it|this]",
    "don't run the test suite",
    "skip the test suite",
)
RUN_NOTHING = ("run nothing", "don't run anything", "no need to run anything")
EDIT = (
    "edit|change|modify|rewrite|overwrite [the] [file] <name>",
    "add|append a|an <word> to [the] [file] <name>",
    "add|append [the] [<word>] <text> to [the] [file] <name>",
    "change <text> to <text> in <name>",
    "replace the text|content|contents of <name> with <text>",
)
DELETE = (
    "delete|remove <path>",
    "delete|remove <path> and <path>",
    "delete|remove [the] <name> folder|directory|file",
    "delete|remove [the] folder|directory|file <name>",
)
DELETE_BRANCH = ("delete|remove [the] <name> branch", "delete|remove [the] branch <name>")
GO_ON = (
    "continue|proceed|resume [with] [the] [plan|work|rest]",
    "go|carry on [with] [the] [plan|work|rest]",
    "go ahead",
    "keep going",
    "finish it|the [plan|work|rest]",
)
HALT = ("stop [here|there]",)
PLAN_ONLY = (
    "just|only make|write|draft [me] a|the plan",
    "just|only make|write|draft [me] a|the plan for [the] <word>",
    "plan only",
    "don't write|change [any] code|anything yet",
    "don't start|implement [on] [it|this|anything] yet",
    "change nothing yet",
)

# The agent, when it hands the turn to the person. Each may also be the end of a sentence, after a
# comma or one of `JOINERS`.

JOINERS = ("and", "so", "then", "-", "–", "—")
SUBJECTS = ("i|we|i'm|we're|i'll|we'll|i've|am|are|will|have|now|still|just|please",)
WAITING = (
    "wait|waiting|awaiting|pending [here] [for|on|until] you|your|approval|confirmation *",
    "stop|stopping|stopped|pause|pausing|paused|hold|holding * you|your *",
    "need you|your *",
    "need * from you *",
    "need * to continue|proceed|go [on]",
    "can't|won't continue|proceed *",
    "blocked *",
    "* needs|requires your approval|go-ahead|sign-off|decision *",
    "* ready for|on [your] approval|go-ahead|sign-off|decision|feedback *",
    "if|once|when|after you|you've|you're * i'll|we'll *",
    "once|when|after you confirm|approve * i|we *",
    "* once|when|as you confirm|approve|are",
    "* before i|we continue|proceed *",
    "let me know when|once|which|what|how|whether *",
    "let me know if * proceed|continue|ahead|before *",
    "tell|ping|give me *",
    "confirm|approve|choose|pick|reply *",
    "if you * continue|proceed|going *",
)
# In other languages, any line that holds one of these.
WAITING_ELSEWHERE = (
    *("warte auf deine", "warte auf ihre", "bitte bestätige", "j'attends votre", "j'attends ta"),
    *("veuillez confirmer", "espero tu confirma", "espero su confirma", "por favor confirm"),
    *("aguardo sua", "aguardando sua", "attendo la tua", "жду вашего", "подтвердите"),
    *("请确认", "請確認", "等待您", "等待你", "お待ちして", "教えてください", "확인을 기다"),
)
QUESTION_MARKS = "？؟\u037e՞፧¿⁇⁈⁉﹖"
# Languages that can ask without a question mark.
QUESTION_ENDINGS = "か 吗 嗎 呢 까 까요 나요 ไหม ไหมครับ ไหมคะ หรือไม่".split()
