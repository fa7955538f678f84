"""Doing one thing to many pages.

`workers` runs a function on each page: here, on all cores or on a cluster. `collection` does so for pages that belong
together. `jobs` says what a command is about to do, so that it can be resumed and its inputs protected.
"""
