"""The documented commands run, and the documented schema holds."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from helpers import QUESTIONED, ROOT, manifest, references

import scribe_cli
from scribe_cli.results import record, schema


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))


@pytest.mark.skipif(not (shutil.which("bash") and shutil.which("jq")), reason="needs bash and jq")
def test_the_documented_commands_run(tmp_path):
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    pages = (
        "docs/tutorial.md",
        "README.md",
        "docs/batches.md",
        "docs/collections.md",
        "docs/recipes.md",
        "docs/describing.md",
        "docs/publishing.md",
    )
    # The README repeats some of the tutorial's commands, and each is run once.
    lines = dict.fromkeys(line for page in pages for line in examples(page, "sh").splitlines())
    script = "\n".join([*lines, 'python -c "$0"'])
    command = ["bash", "-euo", "pipefail", "-c", script, examples("docs/commands.md", "python")]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "\nquestioned.jpg\nnot shown\n" in done.stdout
    # The tutorial shows what is printed. Figures, and so the order of near matches, differ a little between processors.
    on_the_terminal = done.stdout + done.stderr
    shown, printed = (re.sub(r"\d+", "0", text) for text in (examples("docs/tutorial.md", "console"), on_the_terminal))
    assert set(shown.splitlines()) - set(printed.splitlines()) == set()
    assert done.stdout.splitlines()[-1].startswith("supported")


def test_records_follow_the_published_schema(profile, tmp_path):
    published = json.loads((ROOT / "docs" / "records.schema.json").read_text("utf-8"))
    assert published == json.loads(schema())
    results = [
        *scribe_cli.verify([QUESTIONED, "missing.jpg"], profile, "A"),
        *scribe_cli.identify(QUESTIONED, profile),
        *scribe_cli.compare(references(1, 2)),
        scribe_cli.survey(references(1, 2)),
        scribe_cli.evaluate(manifest(tmp_path / "h.csv", A=references(1, 2), B=references(9, 10))),
        scribe_cli.info(profile),
        scribe_cli.index(references(1, 2), index := tmp_path / "pages.index"),
        *scribe_cli.search(QUESTIONED, index),
        scribe_cli.group(index),
        scribe_cli.audit(tmp_path / "h.csv"),
    ]
    for result in results:
        own = {"$ref": f"#/$defs/{type(result).__name__}", "$defs": published["$defs"]}
        jsonschema.validate(json.loads(json.dumps(record(result))), own)


def test_verify_imports_nothing_heavy(profile):
    code = "import sys, scribe_cli; scribe_cli.verify(sys.argv[1], sys.argv[2], 'A'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, QUESTIONED, profile], text=True).split()
    assert not {"torch", "sklearn", "scipy", "matplotlib", "starlette", "uvicorn"} & set(loaded)
