"""The commands that fetch pages, print reports and pass results on."""

from pathlib import Path
from typing import Annotated

import typer

import scribe_cli

from ..choices import PLATE_WIDTH
from ..results import Bundle, Recheck, Verification, Written
from . import options as o
from .session import Session, say

app = typer.Typer()
_PANEL = "Files"


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe report col27.json -o col27.pdf")
def report(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="Saved with --format json or jsonl.")],
    target: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE.pdf|.html", help="The report.")] = None,
    hands: o.OptionalHands = None,
    of: Annotated[
        list[str] | None, typer.Option("--of", metavar="NAME", help="A scribe to show in the table of letters.")
    ] = None,
    letters: o.ShownLetters = None,
    figures: o.Figures = None,
    width: o.Width = PLATE_WIDTH,
    paper: o.Paper = "a4",
    force: o.Force = False,
    quiet: o.Quiet = False,
    verbose: o.Verbose = False,
) -> None:
    """A PDF or HTML report, or its figures, from a saved result. Give --hands if the profile has moved."""
    warnings = scribe_cli.report(
        result,
        target,
        hands=hands,
        of=of or (),
        letters=letters,
        figures=figures,
        width=width,
        paper=paper,
        force=force,
    )
    for warning in warnings:
        say(f"Warning: {warning}")


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe bundle col27.json -o col27.zip")
def bundle(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="Saved with --format json or jsonl.")],
    target: o.Target,
    hands: o.OptionalHands = None,
    no_images: Annotated[bool, typer.Option("--no-images", help="Leave out every picture of a page.")] = False,
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    verbose: o.Verbose = False,
) -> None:
    """Pack a result with all that it rests on, for a referee or an archive."""
    with Session(form=form, quiet=quiet) as session:
        made = scribe_cli.bundle(
            result, target, hands=hands, images=not no_images, force=force, jobs=jobs, progress=session.progress
        )
        session.show([made], Bundle)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe recheck col27.zip")
def recheck(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="What scribe bundle wrote.")],
    pages: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Your own copies of the images, if it has none.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 unless it agrees.")] = False,
    form: o.Format = None,
    output: o.Output = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    jobs: o.Jobs = None,
    verbose: o.Verbose = False,
) -> None:
    """Ask a bundle's question again, and say whether the answer agrees."""
    with Session(form=form, output=output, force=force, quiet=quiet, check=check) as session:
        found = scribe_cli.recheck(file, pages=pages or (), jobs=jobs, progress=session.progress)
        session.show([found], Recheck, inputs=[file])


@app.command(
    rich_help_panel=_PANEL, epilog="Example: scribe download https://example.org/manifest.json -o codex --pages 3-40"
)
def download(
    url: Annotated[str, typer.Argument(metavar="URL", help="A IIIF Presentation 2 or 3 manifest.")],
    target: o.Target,
    pages: Annotated[str | None, typer.Option(metavar="1-18,21-", help="Which pages, counted from 1.")] = None,
    choice: Annotated[
        str | None,
        typer.Option(metavar="N|LABEL|all", help="Which image, where a page has several. Default: the first."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Fetch the pages anew, and replace RIGHTS.md.")] = False,
    form: o.Format = None,
    quiet: o.Quiet = False,
    resume: o.Resume = False,
    verbose: o.Verbose = False,
) -> None:
    """The pages of a IIIF manifest. Pages already there are kept, so running it again resumes."""
    with Session(form=form, quiet=quiet) as session:
        written = scribe_cli.download(url, target, pages=pages, choice=choice, force=force, progress=session.progress)
        session.show(written, Written)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe desk codex/")
def desk(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of page images.")],
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Default: any that is free.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    verbose: o.Verbose = False,
) -> None:
    """Look at the pages and correct their cuts, in a browser."""

    def announce(address: str) -> None:
        print(address, flush=True)
        say("The desk is at that address, for this computer only. Leave this running, and stop it with Ctrl+C.")

    scribe_cli.desk(folder, port=port, browser=not no_browser, ready=announce)


@app.command(rich_help_panel=_PANEL, epilog="Example: scribe demo first-try")
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    form: o.Format = None,
    force: o.Force = False,
    quiet: o.Quiet = False,
    verbose: o.Verbose = False,
) -> None:
    """Write generated sample manuscripts into a folder, and run a first example."""
    with Session(form=form, quiet=quiet) as session:
        results = scribe_cli.demo(folder, force=force, progress=session.progress)
        session.progress.close()
        if not quiet:
            say(f"In {folder}: the sample pages, report.pdf and report.html. These commands were run there:")
            say("  scribe enroll hands.csv -o samples.scribe")
            say("  scribe verify questioned.jpg --hands samples.scribe --claim A --report report.pdf\n")
        session.show(results, Verification)
