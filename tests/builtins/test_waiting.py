"""Answers without a question mark that still hand the turn to the person."""

import pytest

from cuecard.senses.waiting import asks

WAITING = """
I am waiting for your confirmation before phase 2.
Phase 1 is done. Awaiting approval to run the migration.
I'll wait for your go-ahead.
**Waiting on you** to add the token.
I need your AWS account id to go on.
I need you to log in first.
I need the staging password from you.
I can't continue until you restart the database.
Once you have merged the first PR, I'll rebase the second.
I will deploy as soon as you approve.
Let me know when the key is in place.
Let me know if I should go ahead.
Let me know if you'd like me to proceed with step 3.
Reply "yes" to drop the table.
Stopping here, as you asked.
I've paused before the deploy so that you can review the diff.
The plan is ready for your approval.
Ready for feedback before moving to step 2.
If you want, I can keep going with the next item.
If you are happy with the second option, I'll begin.
Please review phase 1 before I continue.
I need the API key to go on.
I'm blocked: the password is missing.
Phase 2 needs your approval.
Ready to start phase 2 when you are.
Please run the migration and tell me the result.
Confirm and I'll proceed.
Give me the go-ahead and I will deploy.
Pick the option that you like best.
Ready for phase 2 when you confirm.
Phase 3 is ready on go-ahead.
Choose a number (1-5):
Once you confirm, I promote the drafts.
Please stash your changes, then tell me to proceed.
Ich warte auf deine Bestätigung.
"""
NOT_WAITING = """
The dialog now waits for your confirmation.
I went ahead without waiting for your approval.
I am not waiting for confirmation.
I'm waiting for the build.
Let me know if you need anything else.
You need your own key to use it.
When you run it, it prints the table.
It logs `waiting for your confirmation`.
It shows "Please confirm your email" after sign-up.
I replaced your call to fetch with the client.
The function now has return type OK.
I need to continue with step 2.
The deploy needs approval from CI.
Next I will write the tests.
The PR is ready for review.
The log will tell me whether it works.
Requests from other origins are blocked by CORS.
The menu lets you pick an option.
Here is the list, which is now sorted:
When you confirm the dialog, it closes.
The plan is ready to be deleted.
We need the pattern from your example.
"""


@pytest.mark.parametrize("answer", WAITING.strip().split("\n"))
def test_waiting(answer):
    assert asks(answer)


@pytest.mark.parametrize("answer", NOT_WAITING.strip().split("\n"))
def test_not_waiting(answer):
    assert not asks(answer)


REPORT = "\n\nIt adds a flag.\n\n| File | Lines |\n\nIt is small.\n\nThe docs say so."


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The PR is open, and I'm holding here until you merge it." + REPORT, True),
        ("Why was it slow? It read the file twice." + REPORT, False),
        ("Two things.\n\n1. Who is it for?\n\n2. Where does it run?\n\nTake your time.", True),
    ],
)
def test_where_in_a_long_answer_it_counts(answer, expected):
    assert asks(answer) is expected
