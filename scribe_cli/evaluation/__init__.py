"""Protocols, metrics and controls."""
