"""Every classifier that a recipe can name. A new one is a file here and a name in this union."""

from .char_cnn import CharCnn
from .discriminant import Discriminant
from .hog_cnn import HogCnn
from .mwinet import Mwinet
from .netvlad import NetVlad
from .svm import Svm
from .texture import Texture

AnyClassifier = Discriminant | Svm | Texture | CharCnn | Mwinet | NetVlad | HogCnn
