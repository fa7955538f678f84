from . import results as results
from .api.attribution import identify as identify
from .api.attribution import verify as verify
from .api.auditing import audit as audit
from .api.blocks import features as features
from .api.blocks import score as score
from .api.blocks import vote as vote
from .api.bundling import bundle as bundle
from .api.bundling import recheck as recheck
from .api.collections import group as group
from .api.collections import index as index
from .api.collections import search as search
from .api.comparing import compare as compare
from .api.cropping import crop as crop
from .api.demo import demo as demo
from .api.describing import describe as describe
from .api.downloading import download as download
from .api.enrolment import enroll as enroll
from .api.enrolment import info as info
from .api.enrolment import recipes as recipes
from .api.evaluating import evaluate as evaluate
from .api.reporting import report as report
from .api.surveying import survey as survey
from .errors import InputError as InputError
from .errors import ScribeError as ScribeError
from .errors import UsageError as UsageError

__version__: str
