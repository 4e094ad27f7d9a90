"""`cuecard why`: which reminders a described call fires, and why the others are silent."""
