"""One function for each command. Each checks its options, guards its outputs, and calls the package that does the work.

A command that streams its results, or that the command line must guard before it runs, also has a function that
returns its Job.
"""
