"""From the rules in instruction files to reminders."""
