"""Every classifier that a recipe can name. A new one is a subclass of `base.Classifier`, named in this union."""

from .char_cnn import CharCnn
from .discriminant import Discriminant
from .hog_cnn import HogCnn
from .mwinet import Mwinet
from .netvlad import NetVlad
from .svm import Svm
from .texture import Texture

AnyClassifier = Discriminant | Svm | Texture | CharCnn | Mwinet | NetVlad | HogCnn
