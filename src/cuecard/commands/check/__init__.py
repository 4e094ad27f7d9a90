"""`cuecard check`: mistakes in reminders and settings, and the reminders' own examples."""
