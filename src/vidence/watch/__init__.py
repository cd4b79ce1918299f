"""Keeping folders indexed while a recorder writes to them, and raising alerts."""
