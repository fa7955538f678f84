"""python -m benchmarks [PART...] [--peer FILE]"""

import argparse
from importlib import import_module

PARTS = (
    "segmentation",
    "lines",
    "layouts",
    "isaiah",
    "core_paper",
    "verdicts",
    "pairs",
    "photographs",
    "divisions",
    "sorting",
    "audits",
    "descriptions",
    "recipes",
    "speed",
    "scale",
    "library",
    "desk",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--peer", help="a copy of the peer's hinge_feature_extraction.py, to time beside scribe")
    parser.add_argument("--kraken", help="a folder of kraken's ALTO files, named SET-STEM.xml, to score beside scribe")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.{part}").main(
            *{"speed": [arguments.peer], "lines": [arguments.kraken]}.get(part, [])
        )
