"""The building blocks as commands."""

from pathlib import Path
from typing import Annotated

import typer

import scribe_cli

from ..results import Verification, Written
from . import options as o
from .session import Session, setting_of

app = typer.Typer()
_PANEL = "Building blocks"


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe crop col27.jpg -o crops --letters")
def crop(
    pages: o.Pages,
    target: o.Target,
    sheets: Annotated[
        bool, typer.Option("--letters", help="Also make a contact sheet of each transcribed letter.")
    ] = False,
    select: o.Select = None,
    region: o.Region = None,
    passage: o.Passage = None,
    zone: o.Zone = "main",
    direction: o.Direction = "auto",
    no_sidecars: o.NoSidecars = False,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    verbose: o.Verbose = False,
) -> None:
    """Block 1: character PNGs, characters.csv, PAGE XML and a numbered overlay."""
    with Session(form=form, quiet=quiet) as session:
        written = scribe_cli.crop(
            pages,
            target,
            sheets=sheets,
            select=select,
            region=region,
            passage=passage,
            zone=zone,
            direction=direction,
            sidecars=not no_sidecars,
            force=force,
            jobs=jobs,
            progress=session.progress,
        )
        session.show(written, Written)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe features crops -o features.npz --recipe hinge-svm")
def features(
    folder: o.Crops,
    target: o.Target,
    recipe: o.Recipe = None,
    hands: o.OptionalHands = None,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    device: o.Device = "auto",
    verbose: o.Verbose = False,
) -> None:
    """Block 2: one row of features a character. A network's need --hands."""
    with Session(form=form, quiet=quiet) as session:
        written = scribe_cli.features(folder, target, recipe=recipe, hands=hands, device=device, force=force)
        session.show(written, Written)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe score crops --hands isaiah.scribe -o scores.csv")
def score(
    folder: o.Crops,
    hands: o.Hands,
    target: o.Target,
    letters: o.Letters = None,
    recipe: o.Recipe = None,
    others: o.Others = None,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    device: o.Device = "auto",
    verbose: o.Verbose = False,
) -> None:
    """Block 3: each character's probability for each hand."""
    with Session(form=form, quiet=quiet) as session:
        written = scribe_cli.score(
            folder,
            hands,
            target,
            letters=letters,
            recipe=recipe,
            others=others,
            force=force,
            jobs=jobs,
            device=device,
            progress=session.progress,
        )
        session.show(written, Written)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe vote scores.csv --claim A --hands isaiah.scribe")
def vote(
    scores: Annotated[Path, typer.Argument(metavar="SCORES.csv", help="From scribe score, or from any other tool.")],
    claim: o.Claim,
    hands: o.OptionalHands = None,
    vote: o.Vote = None,
    sentences: o.Sentences = "lines",
    check: o.Check = False,
    same_manuscript: o.SameManuscript = False,
    other_manuscript: o.OtherManuscript = False,
    recipe: o.Recipe = None,
    others: o.Others = None,
    form: o.Format = None,
    output: o.Output = None,
    report: o.Report = None,
    figures: o.Figures = None,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    verbose: o.Verbose = False,
) -> None:
    """Block 4: vote characters up to words, sentences and the page. With --hands, the verdict too."""
    if hands is None and (check or report or figures):
        raise scribe_cli.UsageError("--check, --report and --figures need a verdict, and so --hands.")
    with Session(
        form=form, output=output, report=report, figures=figures, paper=paper, force=force, quiet=quiet, check=check
    ) as session:
        results = scribe_cli.vote(
            scores,
            claim,
            hands=hands,
            vote=vote,
            sentences=sentences,
            setting=setting_of(same_manuscript, other_manuscript),
            recipe=recipe,
            others=others,
        )
        session.show(results, Verification, inputs=[Path(file) for file in (scores, hands, recipe, others) if file])
