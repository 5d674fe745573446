"""Putting forms on one scale, and turning that scale into marks and grades."""
