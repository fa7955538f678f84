"""How each type of result is shown. A new type needs a View here, named in VIEWS."""

from typing import Any

from ...results import Result
from .audit import AuditView
from .base import View
from .bundles import BundleView, RecheckView
from .comparison import ComparisonView
from .description import DescriptionView
from .evaluation import EvaluationView
from .grouping import GroupingView
from .identification import IdentificationView
from .listings import FailureView, ProfileView, RecipeView, WrittenView
from .search import IndexView, SearchView
from .survey import SurveyView
from .verification import VerificationView

VIEWS: tuple[View[Any], ...] = (
    VerificationView(),
    IdentificationView(),
    ComparisonView(),
    SurveyView(),
    IndexView(),
    SearchView(),
    GroupingView(),
    AuditView(),
    DescriptionView(),
    EvaluationView(),
    BundleView(),
    RecheckView(),
    ProfileView(),
    RecipeView(),
    WrittenView(),
    FailureView(),
)


def view_of(result_type: type[Result]) -> View[Any]:
    for view in VIEWS:
        if view.result_type is result_type:
            return view
    raise LookupError(f"{result_type.__name__} has no view: add one to VIEWS in {__name__}.")
