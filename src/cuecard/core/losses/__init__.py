"""Would this call lose work for good? What the agent made, or git can bring back, is no loss.

`made.py` remembers what the agent makes, as `origins.py` describes it. `discards/` reads what a
command would throw away, and `stakes.py` weighs that. `consent.py` knows what the person has
asked to have deleted.
"""
