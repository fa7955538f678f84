"""The commands that work on a whole collection, or on someone's attribution of one."""

from pathlib import Path
from typing import Annotated

import typer

import scribe_cli

from ..choices import ReadingOptions
from ..results import IndexInfo
from . import options as o
from .session import Session, setting_of

app = typer.Typer()
_PANEL = "Collections"


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe index library/* -o library.index")
def index(
    pages: o.Pages,
    target: o.Target,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the index's pages that are not named now.")] = False,
    zone: o.Zone = "main",
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
    verbose: o.Verbose = False,
) -> None:
    """Describe a collection once. Run again, it always resumes: it adds new pages and redoes changed ones."""
    with Session(form=form, quiet=quiet) as session:
        indexed = scribe_cli.index(
            pages,
            target,
            prune=prune,
            zone=zone,
            direction=direction,
            sidecars=not no_sidecars,
            force=force,
            jobs=jobs,
            cluster=cluster,
            shard=shard,
            progress=session.progress,
        )
        session.show([indexed], IndexInfo)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe search stray.jpg --in library.index --report stray.pdf")
def search(
    pages: o.Pages,
    collection: Annotated[
        list[str],
        typer.Option("--in", metavar="C", help="An index, or pages to index on the spot. It may be repeated."),
    ],
    top: Annotated[int, typer.Option(metavar="N", help="How many matches to list.")] = 10,
    by_manuscript: Annotated[
        bool, typer.Option("--by-manuscript", help="List only the best page of each manuscript.")
    ] = False,
    leave_out_own: Annotated[
        bool, typer.Option("--leave-out-own", help="Leave out the manuscript that the questioned page is in.")
    ] = False,
    together: o.Together = False,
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
    resume: o.Resume = False,
    cluster: o.Cluster = None,
    shard: o.Shard = None,
    verbose: o.Verbose = False,
) -> None:
    """Which pages of this collection are in the same hand?"""
    from ..api.collections import search_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet, resume=resume
    ) as session:
        job = search_job(
            pages,
            collection,
            ReadingOptions(
                direction=direction, sidecars=not no_sidecars, zone=zone, region=region, select=select, passage=passage
            ),
            Batch(jobs, cluster, shard, session.progress),
            top=top,
            by_manuscript=by_manuscript,
            leave_out_own=leave_out_own,
            together=together,
            setting=setting_of(same_manuscript, other_manuscript),
        )
        session.deliver(job)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe group box/ --save hands.csv --report box.pdf")
def group(
    pages: o.Pages,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Save the groups as references, to edit and enrol.")
    ] = None,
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
    cluster: o.Cluster = None,
    verbose: o.Verbose = False,
) -> None:
    """Sort pages in no order, or those of an index, into hands."""
    from ..api.collections import grouping_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet
    ) as session:
        reading = ReadingOptions(direction=direction, sidecars=not no_sidecars, zone=zone)
        batch = Batch(jobs, cluster, progress=session.progress)
        session.deliver(grouping_job(pages, reading, batch, save=save, force=force))


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe audit hands.csv --control quire --report audit.pdf")
def audit(
    hands: o.HandsArgument,
    control: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Compare only pages that have the same value in this column.")
    ] = None,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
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
    verbose: o.Verbose = False,
) -> None:
    """Does this attribution hold? Which hands are distinct, and which pages doubtful?"""
    from ..api.auditing import audit_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet
    ) as session:
        reading = ReadingOptions(direction=direction, sidecars=not no_sidecars)
        setting = setting_of(same_manuscript, other_manuscript)
        session.deliver(audit_job(hands, reading, Batch(jobs, progress=session.progress), control, setting))
