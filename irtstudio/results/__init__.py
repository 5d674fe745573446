"""The vocabulary that analyses speak and that every front end renders."""
