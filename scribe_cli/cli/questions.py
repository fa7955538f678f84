"""The commands that ask who wrote something. `locals()` hands each one's shared options to its session."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UsageError
from . import options as o
from .session import session

app = typer.Typer()


@app.command(
    rich_help_panel="Ask", epilog="Example: scribe verify col27.jpg --hands isaiah.scribe --claim A --report col27.pdf"
)
def verify(
    pages: o.Pages,
    hands: o.OptionalHands = None,
    claim: o.OptionalClaim = None,
    vote: o.Vote = None,
    sentences: o.Sentences = "lines",
    together: o.Together = False,
    check: o.Check = False,
    against_rest: Annotated[
        bool, typer.Option("--against-rest", help="Is the chosen writing by the hand of the rest of its page?")
    ] = False,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    select: o.Select = None,
    region: o.Region = None,
    passage: o.Passage = None,
    zone: o.Zone = "main",
    letters: o.Letters = None,
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
    recipe: o.Recipe = None,
    others: o.Others = None,
) -> None:
    """Did this scribe write this page?"""
    if claim is None and not against_rest:
        raise UsageError("Name the scribe with --claim, or use scribe identify.")
    with session(locals()) as s:
        from ..api.attribution import attribute

        job = attribute(
            pages,
            hands,
            claim,
            vote=vote,
            sentences=sentences,
            together=together,
            setting=s.setting,
            against_rest=against_rest,
            recipe=recipe,
            others=others,
            device=device,
            reading=s.reading,
            batch=s.batch,
        )
        s.stream(job, "verify")


@app.command(rich_help_panel="Ask", epilog="Example: scribe identify leaves/ --hands library.scribe -o leaves.csv")
def identify(
    pages: o.Pages,
    hands: o.Hands,
    vote: o.Vote = None,
    together: o.Together = False,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    select: o.Select = None,
    region: o.Region = None,
    passage: o.Passage = None,
    zone: o.Zone = "main",
    letters: o.Letters = None,
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
    recipe: o.Recipe = None,
    others: o.Others = None,
) -> None:
    """Which of these scribes, if any?"""
    with session(locals()) as s:
        from ..api.attribution import attribute

        job = attribute(
            pages,
            hands,
            None,
            vote=vote,
            together=together,
            setting=s.setting,
            recipe=recipe,
            others=others,
            device=device,
            reading=s.reading,
            batch=s.batch,
        )
        s.stream(job, "identify")


@app.command(rich_help_panel="Ask", epilog="Example: scribe compare f2r.jpg f9v.jpg")
def compare(
    pages: o.Pages,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    select: o.Select = None,
    region: o.Region = None,
    passage: o.Passage = None,
    zone: o.Zone = "main",
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
) -> None:
    """For every pair of pages: the same hand? Needs no enrolment."""
    with session(locals()) as s:
        from ..api.comparing import comparisons

        s.stream(comparisons(pages, s.reading, s.batch, s.setting), "compare")


@app.command(rich_help_panel="Ask", epilog="Example: scribe survey codex/ --stints hands.csv --report survey.pdf")
def survey(
    pages: o.Pages,
    stints: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Save the stints as references, to edit and enrol.")
    ] = None,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    zone: o.Zone = "main",
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    cluster: o.Cluster = None,
    shard: o.Shard = None,
) -> None:
    """In this order of pages, how many hands, and where do they change? Needs no labels."""
    with session(locals()) as s:
        from ..api.surveying import survey

        s.show(
            [
                survey(
                    pages,
                    stints=stints,
                    setting=s.setting,
                    force=force,
                    outputs=s.outputs,
                    reading=s.reading,
                    batch=s.batch,
                )
            ],
            "survey",
        )
