"""The commands that learn, test and describe reference hands."""

from pathlib import Path
from typing import Annotated

import typer

import scribe_cli

from ..choices import PLATE_WIDTH, Protocol, ReadingOptions
from ..results import ProfileInfo, RecipeInfo
from . import options as o
from .session import Session, setting_of

app = typer.Typer()
_PANEL = "Reference hands"


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe enroll hands.csv -o isaiah.scribe")
def enroll(
    hands: o.HandsArgument,
    target: o.Target,
    recipe: o.Recipe = None,
    epochs: o.Epochs = None,
    seed: o.Seed = 0,
    others: o.Others = None,
    zone: o.Zone = "main",
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    resume: o.Resume = False,
    verbose: o.Verbose = False,
) -> None:
    """Learn hands once, and save them as a profile. An interrupted network always resumes."""
    with Session(form=form, quiet=quiet) as session:
        enrolled = scribe_cli.enroll(
            hands,
            target,
            recipe=recipe,
            epochs=epochs,
            seed=seed,
            others=others,
            zone=zone,
            direction=direction,
            sidecars=not no_sidecars,
            force=force,
            jobs=jobs,
            device=device,
            progress=session.progress,
        )
        session.show([enrolled], ProfileInfo)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe evaluate hands.csv --by-letter")
def evaluate(
    hands: o.HandsArgument,
    protocol: Annotated[
        Protocol, typer.Option(help="Hold out consecutive pages, pages at random, or lines at random.")
    ] = "blocks",
    test: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Train on all of HANDS, and test on these pages.")
    ] = None,
    by_letter: Annotated[bool, typer.Option("--by-letter", help="Add a table of the letters.")] = False,
    verdicts: Annotated[
        bool | None, typer.Option(help="Test the verdicts too. Default: yes, but for networks.")
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Repeat with N seeds, for mean and spread.")] = 1,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    recipe: o.Recipe = None,
    epochs: o.Epochs = None,
    seed: o.Seed = 0,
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
    verbose: o.Verbose = False,
) -> None:
    """How well does a recipe do on these hands?"""
    from ..api.evaluating import evaluation_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet
    ) as session:
        job = evaluation_job(
            hands,
            ReadingOptions(direction=direction, sidecars=not no_sidecars),
            Batch(jobs, progress=session.progress),
            recipe=recipe or "default",
            protocol=protocol,
            test=test,
            by_letter=by_letter or bool(report),
            verdicts=verdicts,
            epochs=epochs,
            seed=seed,
            seeds=seeds,
            setting=setting_of(same_manuscript, other_manuscript),
            device=device,
        )
        session.deliver(job)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe describe isaiah.scribe --of A --of B --report a-and-b.pdf")
def describe(
    hands: Annotated[Path, typer.Argument(metavar="H", help="A .scribe profile, or a list or folder of references.")],
    of: Annotated[
        list[str] | None, typer.Option("--of", metavar="NAME", help="A scribe. Give two to compare them. Default: all.")
    ] = None,
    letters: o.ShownLetters = None,
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    width: o.Width = PLATE_WIDTH,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    verbose: o.Verbose = False,
) -> None:
    """What is this hand like, or how do these two differ?"""
    from ..api.describing import description_job
    from ..batches.workers import Batch

    with Session(
        form=form, output=output, report=report, figures=figures, width=width, paper=paper, force=force, quiet=quiet
    ) as session:
        reading = ReadingOptions(direction=direction, sidecars=not no_sidecars, letters=letters)
        session.deliver(description_job(hands, of or (), reading, Batch(jobs, progress=session.progress)))


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe info isaiah.scribe")
def info(
    profile: Annotated[Path, typer.Argument(metavar="FILE.scribe|FILE.index")],
    form: o.Format = None,
    output: o.Output = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    verbose: o.Verbose = False,
) -> None:
    """What is in a profile, or in an index."""
    with Session(form=form, output=output, force=force, quiet=quiet) as session:
        contents = scribe_cli.info(profile)
        session.show([contents], type(contents), inputs=[profile])


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe recipes --format json")
def recipes(
    form: o.Format = None,
    output: o.Output = None,
    force: o.Force = False,
    verbose: o.Verbose = False,
) -> None:
    """Which recipes exist."""
    with Session(form=form, output=output, force=force) as session:
        session.show(scribe_cli.recipes(), RecipeInfo)
