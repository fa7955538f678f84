"""The report on one page, for `verify` and `identify`, and on a batch of them."""

from ..profiles.profile import Profile
from ..results import Record
from . import evidence, plots, wording
from .document import Document
from .exhibit import Exhibit, text_area, tinted

LIMITS = (
    "The ratio weighs the writing alone. It is not the probability that the claim is true, which also depends on "
    "what else is known of the manuscript. A ratio of 10 or more is called supported, and 1/10 or less rejected.",
    "The references' attributions are taken on trust. A hand changes with pen, surface, age and haste, and a colleague "
    "of the same training can come very close. How far a hand varies between manuscripts was measured on "
    "personal hands only, and for book hands it is an estimate.",
    "Lines, words and letters were cut by machine, and worn writing is cut less well. scribe crop shows the cuts.",
)
METHODS = (
    "Voting from characters to words and sentences: Tobing and Bours (2025), "
    "doi:10.2352/J.ImagingSci.Technol.2025.69.2.020401. "
    "Hinge and edge-direction features: Bulacu and Schomaker, as used there."
)


def _validation(document: Document, record: Record, profile: Profile, name: str) -> None:
    contents, hand = profile.contents, profile.contents.hands.index(name)
    held = [page for page in contents.references if page.log10_lr is not None]
    rows = [["Hand", "Pages held out", "Supported", "Wrongly rejected", "Given to another hand"]]
    for each in sorted(range(len(contents.hands)), key=lambda n: n != hand)[:12]:
        own = [(page.log10_lr or 0, page.rival_log10_lr or 0) for page in held if page.hand == each]
        counts = len(own), sum(r >= 1 for r, _ in own), sum(r <= -1 for r, _ in own), sum(r >= 1 for _, r in own)
        rows.append([contents.hands[each], *map(str, counts)])
    document.add(
        "text",
        (
            "Each reference page was judged by a model that had not seen it or its neighbours. "
            "Finding no error in n pages still allows about 3 in n:"
        ),
    )
    document.table(rows)
    soft = record["soft"] if "soft" in record else record["ranking"][0]["soft"]
    votes = [[page.votes[hand] for page in held if (page.hand == hand) == wanted] for wanted in (True, False)]
    document.figure(
        "votes",
        plots.among_references(votes[0], votes[1], soft, "Soft vote"),
        f"The soft vote for {name}, on this page and on each held-out reference page.",
    )
    if (misfit := record.get("evidence", {}).get("misfit")) is not None:
        judged = [page for page in held if page.misfits]
        misfits = [[page.misfits[hand] for page in judged if (page.hand == hand) == wanted] for wanted in (True, False)]
        caption = (
            f"Misfit: how steadily a page's letters depart from the forms of {name}. Lower is more typical. "
            "This test guards against hands that were never enrolled."
        )
        document.figure("misfit", plots.among_references(misfits[0], misfits[1], misfit, "Misfit"), caption)


def _closing(document: Document, record: Record, profile: Profile | None) -> None:
    document.add("heading", "Limits")
    document.add("text", *LIMITS)
    if made := record.get("provenance"):
        rows = [
            ["Software", f"scribe {made['version']}"],
            ["Recipe", made["recipe"]],
            ["Profile, SHA-256", made["profile_sha256"] or "none"],
        ]
        document.add("heading", "To reproduce and cite")
        document.table(rows + [["Pixels, SHA-256", made["pixels_sha256"]]] * bool(made["pixels_sha256"]), header=False)
        document.add("note", "This command gives the result again, in a folder that holds the files that it names:")
        document.command(made["command"])
        cite = profile.contents.recipe.cite if profile else ""
        document.add("note", METHODS + f" Recipe: {cite}." * (cite not in METHODS))


def _sentences(document: Document, record: Record, even: float) -> None:
    rows = [["No.", "Line", "Soft", "Majority", "log10 ratio"]]
    for number, s in enumerate(record["sentences"], 1):
        rows.append(
            [
                str(number),
                str(s["words"][0]["line"]),
                f"{s['soft']:.2f}",
                f"{s['majority']:.2f}",
                f"{s['log10_lr']:+.2f}",
            ]
        )
    document.add("text", "Every sentence, judged on its own. One line seldom holds enough for a verdict:")
    document.table(rows, beside=2)
    if len(rows) > 2:
        document.figure(
            "along-the-text",
            plots.along_text(record["sentences"], even),
            "The votes along the text. The level line is an even vote.",
        )


def one_page(record: Record, profile: Profile | None, exhibit: Exhibit | None, warnings: list[str]) -> Document:
    verifying = "claim" in record
    name = record["claim"] if verifying else record["ranking"][0]["scribe"]
    rivals = record["weighed_against"] if verifying else [each["scribe"] for each in record["ranking"]]
    even = 1 / (len(rivals) + 1) if verifying else 1 / max(len(rivals), 2)
    document = Document(f"Did {wording.claimed(record)} write this?" if verifying else "Which scribe wrote this?")
    material = [
        ["Questioned", f"{wording.title(record)}: {record['n_characters']:,} characters"],
        ["Weighed against", wording.listing(rivals)],
    ]
    if profile:
        pages = sum(profile.contents.hands[page.hand] == name for page in profile.contents.references)
        material.insert(
            1,
            [
                "References",
                f"{wording.count(pages, 'page')} of {name}, among {len(profile.contents.references)} enrolled",
            ],
        )
    if verifying:
        material.append(
            [
                "Votes",
                ", ".join(f"{vote} {record[vote]:.3f}" for vote in ("soft", "majority", "weighted"))
                + f"; the verdict draws on the {record['vote']} vote",
            ]
        )
    document.table(material, header=False)
    document.add("lead", wording.conclusion(record))
    document.add("text", *([wording.strength(record)] if verifying else []), *wording.setting(record))
    document.add("text", *record["warnings"], *warnings)
    if not verifying:
        document.table(wording.ranking_rows(record, 8))
    if exhibit:
        picture, frame = text_area(exhibit.page, exhibit.image)
        caption = "The questioned writing."
        if verifying:
            picture = tinted(picture, frame, [w for s in record["sentences"] for w in s["words"]], record["vote"], even)
            caption = (
                f"Each word tinted by its vote: blue leans towards {name}; orange, in a frame, away. "
                "A deeper tint is a stronger lean."
            )
            evidence.explorer(document, record, exhibit, even)
        picture = picture.rotate(-record.get("turned", 0), expand=True)
        document.figure("page", picture, caption, height=-1 if picture.height > 0.45 * picture.width else 0)
        document.add("break", "")
        evidence.letter_table(document, exhibit, even)
    if verifying:
        document.add("heading", "From characters to the page")
        if exhibit:
            evidence.building_blocks(document, record, exhibit)
        _sentences(document, record, even)
    if exhibit:
        columns = [
            (each, exhibit.gallery["measures"][hand]) for each, hand in zip(exhibit.names, exhibit.hands, strict=True)
        ]
        evidence.measurements(
            document, [*columns[: 1 + exhibit.shows_rival], ("This page", evidence.quartiles(exhibit.page))]
        )
    document.add("heading", "Validation")
    if profile:
        _validation(document, record, profile, name)
    document.add("text", *wording.notes(record))
    _closing(document, record, profile)
    return document


def batch(records: list[Record], profile: Profile | None, warnings: list[str]) -> Document:
    good = [record for record in records if "error" not in record]
    verifying = "claim" in good[0]
    document = Document(
        f"Which of these pages did {wording.claimed(good[0])} write?"
        if verifying
        else "Which scribes wrote these pages?"
    )
    named = [r.get("best") or (r["claim"] if r.get("verdict") == "supported" else None) for r in records]
    hands = list(dict.fromkeys(filter(None, named)))
    rows, ratios = [["No.", "Page", "Result", "log10 ratio", "Soft vote", "Characters"]], []
    for number, record in enumerate(records, 1):
        name, found, ratio = wording.summary(record)
        soft = record.get("ranking", [record])[0].get("soft")
        rows.append(
            [
                str(number),
                name,
                found,
                ratio,
                "" if soft is None else f"{soft:.3f}",
                str(record.get("n_characters", "")),
            ]
        )
        ratios.append(float(ratio or 0))
    document.add("lead", wording.tally([row[2] for row in rows[1:]], "page"))
    key = "; ".join(f"{n} is {name}" for n, name in enumerate(hands, 1))
    strip = plots.manuscript_strip([None if name is None else hands.index(name) for name in named], ratios)
    document.figure(
        "manuscript",
        strip,
        (
            f"The pages coloured by hand{': ' * bool(key)}{key}. White is given to no hand. "
            "Beyond the dotted lines a ratio decides."
        ),
    )
    document.table(rows)
    document.add("text", *(f"No. {n}: {r['error']['message']}" for n, r in enumerate(records, 1) if "error" in r))
    document.add("text", *(f"No. {n}: {text}" for n, r in enumerate(records, 1) for text in r.get("warnings", ())))
    document.add("text", *(f"The pieces together. {wording.conclusion(r)}" for r in good if "together" in r))
    document.add("heading", "Validation")
    notes = profile.notes(good[0].get("claim")) if profile else good[0]["notes"]
    rivals = [f"Weighed against {wording.listing(good[0]['weighed_against'])}."] if verifying else []
    if references := sum(record["reference"] for record in good):
        notes = [
            *notes,
            f"Pages that are themselves references ({references}) were scored without their own run of pages.",
        ]
    document.add(
        "text", *warnings, *rivals, *notes, wording.chance_hits(sum(len(r.get("ranking", ())) or 1 for r in good))
    )
    _closing(document, good[0], profile)
    document.add(
        "note",
        "The hash of the pixels and the command are those of the first page. The saved results hold each page's.",
    )
    return document
