"""Did this scribe write this page? Each command of `scribe` is a function of the same name here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError, ScribeError, UsageError

__version__ = "1.2.0"

# Loaded on first use, so that `scribe --help` does not wait for numpy.
_HOMES = {
    "verify": "attribution",
    "identify": "attribution",
    "compare": "comparing",
    "survey": "surveying",
    "enroll": "enrolment",
    "info": "enrolment",
    "recipes": "enrolment",
    "evaluate": "evaluating",
    "crop": "cropping",
    "features": "blocks",
    "score": "blocks",
    "vote": "blocks",
    "report": "reporting",
    "download": "downloading",
    "demo": "fetching",
}
__all__ = ["InputError", "ScribeError", "UsageError", "__version__"]

if TYPE_CHECKING:
    from .api.attribution import identify as identify
    from .api.attribution import verify as verify
    from .api.blocks import features as features
    from .api.blocks import score as score
    from .api.blocks import vote as vote
    from .api.comparing import compare as compare
    from .api.cropping import crop as crop
    from .api.downloading import download as download
    from .api.enrolment import enroll as enroll
    from .api.enrolment import info as info
    from .api.enrolment import recipes as recipes
    from .api.evaluating import evaluate as evaluate
    from .api.fetching import demo as demo
    from .api.reporting import report as report
    from .api.surveying import survey as survey


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".api.{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, *_HOMES]
