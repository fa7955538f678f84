"""The options that commands share. A command declares one as a parameter of this type."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import choices, page
from ..console import show_log

_WRITING, _OUTPUT, _RUNNING, _LEARNING = "Choosing the writing", "Output", "Running", "Learning"

Pages = Annotated[
    list[str],
    Argument(
        metavar="PAGE...",
        help="Images, PDFs, PAGE or ALTO files, folders, a CSV or .xlsx with a path column, or - for standard input.",
    ),
]
HandsArgument = Annotated[
    Path,
    Argument(
        metavar="HANDS", help="A CSV or .xlsx with the columns path and scribe, or a folder with one folder a scribe."
    ),
]
Crops = Annotated[Path, Argument(metavar="DIR", help="A folder that scribe crop wrote.")]
_HANDS = Option(
    "--hands", metavar="H", help="A .scribe profile, or a list or folder of references to enrol on the spot."
)
Hands = Annotated[Path, _HANDS]
OptionalHands = Annotated[Path | None, _HANDS]
_CLAIM = Option("--claim", metavar="NAME", help="The scribe who is said to have written it.")
Claim = Annotated[str, _CLAIM]
OptionalClaim = Annotated[str | None, _CLAIM]
Vote = Annotated[
    choices.Vote | None, Option(help="How the characters' votes are counted for the verdict. Default: the recipe's.")
]
Sentences = Annotated[choices.Sentences, Option(help="What a sentence is. Punctuation needs a transcription.")]
Together = Annotated[bool, Option("--together", help="The pages are pieces of one fragment: add a pooled result.")]
SameManuscript = Annotated[
    bool, Option("--same-manuscript", help="The pages are in one manuscript, with each other or with the references.")
]
OtherManuscript = Annotated[
    bool, Option("--other-manuscript", help="They are in different manuscripts. Without either, the labels say.")
]
Check = Annotated[bool, Option("--check", help="Exit with 1 unless every claim is supported.")]


def _option(panel: str, text: str, *names: str, metavar: str | None = None) -> object:
    return Option(*names, help=text, rich_help_panel=panel, metavar=metavar)


Direction = Annotated[
    choices.DirectionChoice, _option(_WRITING, "The direction of writing.", metavar="auto|rtl|ltr|ttb-lr|ttb-rl")
]
Select = Annotated[
    str | None,
    _option(_WRITING, "From line:word to line:word, or lines such as 1,3-5, as one sentence.", metavar="3:2-4:5"),
]
Region = Annotated[str | None, _option(_WRITING, "A box or a polygon, in pixels.", metavar="X,Y,X,Y")]
Zone = Annotated[page.Zone, _option(_WRITING, "The main text, or what is written around it.")]
Passage = Annotated[str | None, _option(_WRITING, "A region that the page's PAGE or ALTO names.", metavar="NAME")]
Letters = Annotated[str | None, _option(_WRITING, "Keep only these letters.", metavar="a,b,c")]
NoSidecars = Annotated[bool, _option(_WRITING, "Ignore any .txt or .xml beside an image.", "--no-sidecars")]

Format = Annotated[choices.Format | None, _option(_OUTPUT, "Default: text, or what -o ends in.", "--format")]
Output = Annotated[Path | None, _option(_OUTPUT, "Write the results here.", "-o", "--output", metavar="FILE")]
Target = Annotated[Path, _option(_OUTPUT, "Where to write.", "-o", "--output")]
Report = Annotated[Path | None, _option(_OUTPUT, "Also print a report.", metavar="FILE.pdf|.html")]
Figures = Annotated[Path | None, _option(_OUTPUT, "Save each figure alone, as PDF, SVG, TIFF and PNG.", metavar="DIR")]
Width = Annotated[float, _option(_OUTPUT, "The width of those figures, in millimetres.", metavar="MM")]
ShownLetters = Annotated[str | None, _option(_OUTPUT, "Show only these letters.", metavar="a,b,c")]
Paper = Annotated[choices.Paper, _option(_OUTPUT, "The size of a PDF's pages.")]
Force = Annotated[bool, _option(_OUTPUT, "Replace files that are not scribe's own, or that you edited.", "--force")]
Quiet = Annotated[bool, _option(_OUTPUT, "No progress and no warnings.", "--quiet", "-q")]


def _show_log_if(verbose: bool) -> None:
    if verbose:
        show_log()


# Its callback does all that it does, so a command only has to declare it.
Verbose = Annotated[
    bool,
    Option("--verbose", "-v", help="Log each step on standard error.", rich_help_panel=_OUTPUT, callback=_show_log_if),
]

Jobs = Annotated[
    int | None, _option(_RUNNING, "Pages at a time. Default: one for each core.", "--jobs", "-j", metavar="N")
]
Device = Annotated[choices.Device, _option(_RUNNING, "Where network recipes run.")]
Resume = Annotated[bool, _option(_RUNNING, "Go on from where an interrupted run stopped.", "--resume")]
Cluster = Annotated[str | None, _option(_RUNNING, "Run on a Dask scheduler.", metavar="ADDRESS")]
Shard = Annotated[str | None, _option(_RUNNING, "Do only part I of N.", metavar="I/N")]

Recipe = Annotated[str | None, _option(_LEARNING, "See scribe recipes.", metavar="NAME|FILE.yaml")]
Others = Annotated[Path | None, _option(_LEARNING, "Your own background: pages by none of the enrolled hands.")]
Epochs = Annotated[int | None, _option(_LEARNING, "For a recipe that trains a network.", metavar="N")]
Seed = Annotated[int, _option(_LEARNING, "For every random choice.", metavar="N")]
