"""Enrolment, and the .scribe file."""
