"""A person may raise a learned reminder's `action`. What `learn` wrote must still be true then."""

from cuecard.loading.reminder import Reminder

HELD = "This call has not run."  # in a framework, a held call gets the cue as its whole result
MAY_REPEAT = " If the user asked for exactly this, repeat it unchanged."
AFTERWARDS = "If what you just did goes against this, please put it right."  # as a note


def text_for_action(reminder: Reminder) -> str:
    action = reminder.fields.get("action", "note")
    if "learned" not in reminder.fields or action == "note":
        return reminder.text
    text = reminder.text.replace(AFTERWARDS, HELD)
    return text if action == "hold" else text.replace(MAY_REPEAT, "")
