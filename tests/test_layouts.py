"""PAGE and ALTO as other programs write them. Each layout here describes one generated column of 14 lines."""

import numpy as np
import pytest
from helpers import column, read, saved
from PIL import Image

import scribe_cli
from scribe_cli.formats.zones import zone_of

KNOWN = column(length=1500)
HEIGHT, WIDTH = KNOWN.image.shape[:2]
BOXES = [np.array([letter.box for letter in KNOWN.letters if letter.line == n]) for n in range(1, 15)]


def geometry(number, along=3):
    """A line's outline, and a baseline along the feet (`along` 3) or the tops (1) of its letters."""
    boxes = BOXES[number]
    (x1, y1), (x2, y2) = boxes.min(0)[:2], boxes.max(0)[2:]
    slope, height = np.polyfit(boxes[:, 0], boxes[:, along], 1)
    baseline = np.array([[x1, height + slope * x1], [x2, height + slope * x2]])
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]]), baseline


def listed(points, form="{},{}"):
    """Rows of x, y as the text of an attribute."""
    return " ".join(form.format(*point) for point in np.rint(points).astype(int))


def line(number, attributes="", along=3, move=lambda points: points, baseline=None):
    """A PAGE line, counted from 0. `move` transforms its points, and `baseline` is text to put in place of its own."""
    outline, true_baseline = geometry(number, along)
    return (
        f'<TextLine id="l{number}" {attributes}><Coords points="{listed(move(outline))}"/>'
        f'<Baseline points="{baseline or listed(move(true_baseline))}"/>'
        f"<TextEquiv><Unicode>{KNOWN.text[number]}</Unicode></TextEquiv></TextLine>"
    )


def lines(first=0, end=14, **options):
    return "".join(line(number, **options) for number in range(first, end))


def region(inner, attributes="", tag="TextRegion"):
    return f"<{tag} {attributes}>{inner}</{tag}>"


def page(inner, attributes="", size=(WIDTH, HEIGHT)):
    return f'<PcGts><Page imageWidth="{size[0]}" imageHeight="{size[1]}" {attributes}>{inner}</Page></PcGts>'


def block(first, end, attributes="", form="{} {}"):
    """An ALTO block of the lines from `first` up to `end`, with each point written in `form`."""
    text = "".join(
        f'<TextLine ID="l{n}" BASELINE="{listed(geometry(n)[1], form)}"><Shape><Polygon POINTS='
        f'"{listed(geometry(n)[0], form)}"/></Shape><String CONTENT="{KNOWN.text[n]}"/></TextLine>'
        for n in range(first, end)
    )
    return f"<TextBlock {attributes}>{text}</TextBlock>"


def alto(inner, head=""):
    return f'<alto>{head}<Layout><Page WIDTH="{WIDTH}" HEIGHT="{HEIGHT}">{inner}</Page></Layout></alto>'


def alto_order(*names):
    """An ALTO reading order of these IDs."""
    return region(
        region("".join(f'<ElementRef REF="{name}"/>' for name in names), "", "OrderedGroup"), "", "ReadingOrder"
    )


def ref(index, name):
    return f'<RegionRefIndexed index="{index}" regionRef="{name}"/>'


def custom_order(index):
    return f'custom="readingOrder {{index:{index};}}"'


def with_layout(folder, xml, image=KNOWN.image, name="leaf.xml"):
    """Save an image as leaf.png with its layout, and return the image's path."""
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(xml, "utf-8")
    return saved(image, folder / "leaf.png", compress_level=1)


THIRDS = region(lines(10), 'id="c"') + region(lines(5, 10), 'id="b"') + region(lines(0, 5), 'id="a"')
NESTED_ORDER = (
    f'<ReadingOrder><OrderedGroup><OrderedGroupIndexed index="1">{ref(0, "c")}</OrderedGroupIndexed>'
    f'<OrderedGroupIndexed index="0">{ref(1, "b")}{ref(0, "a")}</OrderedGroupIndexed></OrderedGroup></ReadingOrder>'
)
CELLS = region(lines(7), 'row="1" col="0"', "TableCell") + region(lines(0, 7), 'row="0" col="1"', "TableCell")
# Each of these lists all 14 lines as main text, though in its own way.
WHOLE = {
    "table cells": page(region(CELLS, tag="TableRegion")),
    "a tag on the text": page(region(lines(attributes='custom="add {offset:0; length:2; type:correction;}"'))),
    "a name that holds a zone's": page(region(lines(), 'custom="structure {type:paleographic;}"')),
    "nested order": page(NESTED_ORDER + THIRDS),
    "regions ordered by custom": page(region(lines(7), custom_order(1)) + region(lines(0, 7), custom_order(0))),
    "lines ordered by custom": page(region("".join(line(n, custom_order(n)) for n in range(13, -1, -1)))),
    "toplines": page(region(lines(along=1))),
    "baselines drawn from the right": page(region(lines(move=lambda points: points[::-1]))),
    "baselines of one point": page(region(lines(0, 12) + line(12, baseline="9,9") + line(13, baseline="9,9 9,9"))),
    "ALTO order of blocks": alto(block(7, 14, 'ID="b"') + block(0, 7, 'ID="a"'), alto_order("a", "b")),
    "ALTO order of lines": alto(block(7, 14) + block(0, 7), alto_order(*(f"l{n}" for n in range(14)))),
    "ALTO IDNEXT": alto(block(7, 14, 'ID="b"') + block(0, 7, 'ID="a" IDNEXT="b"')),
    "ALTO points in brackets": alto(block(0, 14, form="({},{})")),
    "ALTO named entity": alto(block(0, 14, 'TAGREFS="n"'), '<Tags><NamedEntityTag ID="n" LABEL="Seal"/></Tags>'),
}


@pytest.fixture(scope="module")
def plain(profile, tmp_path_factory):
    """The verdict on the column without any layout."""
    return scribe_cli.verify(saved(KNOWN.image, tmp_path_factory.mktemp("plain") / "plain.png"), profile, "A")[0]


def assert_whole(image, profile, plain):
    """Assert that all the lines are read in order, and judged as they are without a layout. Return the result."""
    assert [line.text for line in read(image).lines] == KNOWN.text
    (result,) = scribe_cli.verify(image, profile, "A")
    assert (result.verdict, result.soft) == ("supported", pytest.approx(plain.soft, abs=0.03))
    assert result.n_characters == pytest.approx(len(KNOWN.letters), rel=0.03)
    return result


@pytest.mark.parametrize("name", WHOLE)
def test_every_line_is_read_in_order(name, profile, plain, tmp_path):
    assert assert_whole(with_layout(tmp_path, WHOLE[name]), profile, plain).warnings == []


@pytest.mark.parametrize("name", ["page/leaf.xml", "alto/leaf.xml"])
def test_an_export_with_its_xml_in_a_folder(name, tmp_path):
    with_layout(tmp_path, page(region(lines(0, 5))), name=name)
    (tmp_path / "mets.xml").write_text("<mets/>")
    assert [len(read(given).lines) for given in (tmp_path, tmp_path / name, (tmp_path / name).parent)] == [5, 5, 5]


def test_an_ocrd_workspace(tmp_path):
    (tmp_path / "IMG").mkdir()
    xml = page(region(lines(0, 5)), 'imageFilename="IMG/leaf.png"')
    with_layout(tmp_path / "IMG", xml, name="../SEG/SEG_0001.xml")
    assert len(read(tmp_path / "SEG").lines) == 5


@pytest.mark.parametrize(
    ("angle", "of_page", "of_region"),
    [(90, 'orientation="90"', 'orientation="0"'), (180, "", 'orientation="180"'), (-90, 'orientation="-89.5"', "")]
    + [(30, "", 'orientation="30"'), (90, "", ""), (-90, "", "")],
)
def test_a_turned_page_is_set_upright_and_its_boxes_stay_on_the_image(
    angle, of_page, of_region, profile, plain, tmp_path
):
    turned = Image.fromarray(KNOWN.image).rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=(215, 190, 150))
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))

    def move(points):
        return (points - (WIDTH / 2, HEIGHT / 2)) @ np.array([[cos, -sin], [sin, cos]]) + np.divide(turned.size, 2)

    image = with_layout(tmp_path, page(region(lines(move=move), of_region), of_page, turned.size), turned)
    result = assert_whole(image, profile, plain)
    assert result.turned == round(angle / 90) % 4 * 90
    found, upright = (np.reshape(r.sentences[0].words[0].characters[0].box, (2, 2)).mean(0) for r in (result, plain))
    assert found == pytest.approx(move(upright), abs=3)
    scribe_cli.crop(image, tmp_path / "crops")
    assert scribe_cli.verify(tmp_path / "crops" / "leaf.xml", profile, "A")[0].sentences == result.sentences


NUDGED = line(3, move=lambda points: points + (4, 2))
BLANK = '<TextLine><Coords points="5,2 900,2 900,20 5,20"/></TextLine>'


@pytest.mark.parametrize(
    ("xml", "used", "cause"),
    [
        (page(region(lines() + line(3))), 14, "1 listed twice"),
        (page(region(lines() + NUDGED)), 14, "1 listed twice"),
        (page(region(lines() + BLANK)), 14, "1 in which no writing"),
        (page(region(lines() + '<TextLine><Baseline points="9,9"/></TextLine>')), 14, "1 with no outline"),
        (
            page(region(lines(0, 8)) + region(region(lines(8), 'type="paragraph"'), 'type="marginalia"')),
            8,
            "6 in the m",
        ),
        (page(region(lines(0, 12)) + region(region(lines(12)), tag="GraphicRegion")), 12, "2 tagged as a picture"),
        (alto(block(0, 13) + region(block(13, 14), tag="BottomMargin")), 13, "1 in the margin"),
        (page(region(lines(0, 2), 'type="page-number"')), 14, "it lists 2 lines, and none is main text"),
    ],
    ids=range(8),
)
def test_a_line_that_is_not_used_is_counted(xml, used, cause, profile, tmp_path):
    image = with_layout(tmp_path, xml)
    (result,) = scribe_cli.verify(image, profile, "A")
    assert (len(result.sentences), [cause in warning for warning in result.warnings]) == (used, [True])
    assert cause in scribe_cli.compare([image, image])[0].warnings[0]
    assert cause in scribe_cli.survey(image).warnings[0]


def test_each_region_is_read_in_its_own_direction(tmp_path):
    regions = region(lines(0, 9), 'readingDirection="left-to-right"') + region(lines(9))
    found = read(with_layout(tmp_path, page(regions, 'readingDirection="right-to-left"')))
    assert [line.words[0].box[0] < line.words[-1].box[0] for line in found.lines] == [True] * 9 + [False] * 5


@pytest.mark.parametrize(
    ("zone", "names"),
    [
        ("main", "paleographic MainZone:commentary glossary running-text numbered concealed HeadingLine TextRegion"),
        ("margin", "MarginTextZone:note#2 marginalia page-number NumberingZone RunningTitleZone QuireMarksZone Glosse"),
        ("margin", "catch-word signature-mark header margintextzone"),
        ("interlinear", "InterlinearLine:gloss interlinear_gloss Corrections"),
        (None, "GraphicZone DropCapitalLine drop-capital StampZone:curatorial DigitizationArtefactZone printed"),
    ],
)
def test_zone_names_are_whole_words(zone, names):
    assert {name: zone_of([name]) for name in names.split()} == dict.fromkeys(names.split(), zone)
