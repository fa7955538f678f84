"""Did this scribe write this page? Each command of `scribe` is a function of the same name here.

They are imported on first use, so that `scribe --help` does not wait for numpy. `__init__.pyi` lists them, for
`lazy_loader` and for editors alike.
"""

import lazy_loader

__version__ = "2.0.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
