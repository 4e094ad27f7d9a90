"""What reminders do on described events, recorded sessions and logs."""
