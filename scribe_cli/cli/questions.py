"""The commands that ask who wrote something."""

from pathlib import Path
from typing import Annotated

import typer

from ..choices import ReadingOptions
from ..errors import UsageError
from . import options as o
from .session import Session, setting_of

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
    verbose: o.Verbose = False,
) -> None:
    """Did this scribe write this page?"""
    from ..api.attribution import attribution_job
    from ..batches.workers import Batch

    if claim is None and not against_rest:
        raise UsageError("Name the scribe with --claim, or use scribe identify.")
    with Session(
        form=form,
        output=output,
        report=report,
        figures=figures,
        paper=paper,
        force=force,
        quiet=quiet,
        resume=resume,
        check=check,
    ) as session:
        job = attribution_job(
            pages,
            hands,
            claim,
            ReadingOptions(
                direction=direction,
                sidecars=not no_sidecars,
                zone=zone,
                region=region,
                select=select,
                letters=letters,
                passage=passage,
            ),
            Batch(jobs, cluster, shard, session.progress),
            vote=vote,
            sentences=sentences,
            together=together,
            against_rest=against_rest,
            setting=setting_of(same_manuscript, other_manuscript),
            recipe=recipe,
            others=others,
            device=device,
        )
        session.deliver(job)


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
    verbose: o.Verbose = False,
) -> None:
    """Which of these scribes, if any?"""
    from ..api.attribution import attribution_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet, resume=resume
    ) as session:
        job = attribution_job(
            pages,
            hands,
            None,
            ReadingOptions(
                direction=direction,
                sidecars=not no_sidecars,
                zone=zone,
                region=region,
                select=select,
                letters=letters,
                passage=passage,
            ),
            Batch(jobs, cluster, shard, session.progress),
            vote=vote,
            together=together,
            setting=setting_of(same_manuscript, other_manuscript),
            recipe=recipe,
            others=others,
            device=device,
        )
        session.deliver(job)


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
    verbose: o.Verbose = False,
) -> None:
    """For every pair of pages: the same hand? Needs no enrolment."""
    from ..api.comparing import comparison_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet, resume=resume
    ) as session:
        job = comparison_job(
            pages,
            ReadingOptions(
                direction=direction, sidecars=not no_sidecars, zone=zone, region=region, select=select, passage=passage
            ),
            Batch(jobs, cluster, shard, session.progress),
            setting_of(same_manuscript, other_manuscript),
        )
        session.deliver(job)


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
    verbose: o.Verbose = False,
) -> None:
    """In this order of pages, how many hands, and where do they change? Needs no labels."""
    from ..api.surveying import survey_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet
    ) as session:
        job = survey_job(
            pages,
            ReadingOptions(direction=direction, sidecars=not no_sidecars, zone=zone),
            Batch(jobs, cluster, shard, session.progress),
            setting=setting_of(same_manuscript, other_manuscript),
            stints=stints,
            force=force,
        )
        session.deliver(job)
