"""Transcriptions, layouts, and the letters that come of them."""

import numpy as np
import pytest
from helpers import column, matches, read, saved
from hypothesis import given
from hypothesis import strategies as st

import scribe_cli
from scribe_cli.formats.transcription import text_lines, tokens
from scribe_cli.letters.spelling import fit_affinities, in_context

KNOWN = column()


def labelled(folder, text):
    """The known column read with this transcription, the share of its letters labelled right, and the number wrong."""
    (folder / "page.txt").write_bytes(text.encode())
    page = read(saved(KNOWN.image, folder / "page.png"))
    labels = [character and character.letter for character in matches(KNOWN.letters, page.characters)]
    pairs = [(label, known.letter) for label, known in zip(labels, KNOWN.letters, strict=True)]
    share_right = np.mean([label == letter for label, letter in pairs])
    number_wrong = sum(label not in (None, letter) for label, letter in pairs)
    return page, share_right, number_wrong


def test_a_transcription_as_editors_type_it_labels_the_letters(tmp_path):
    lines = [f"{n}. \u200f{line[0]}\u05b8{line[1:]} [אבג דה]" for n, line in enumerate(KNOWN.text, 1)]
    page, share_right, number_wrong = labelled(tmp_path, "\ufeff" + "\r\n\r\n".join(lines))
    assert share_right > 0.95
    assert number_wrong <= 4
    assert page.cautions() == []


def test_a_missing_line_is_named_and_left_unlabelled(tmp_path):
    page, share_right, number_wrong = labelled(tmp_path, "\n".join(KNOWN.text[:4] + KNOWN.text[5:]))
    assert share_right > 0.85
    assert number_wrong <= 4
    assert "line 5" in page.cautions()[0]
    assert not any(character.letter for character in page.lines[4].characters)


def test_a_line_from_another_page_is_left_unlabelled(tmp_path):
    page, share_right, number_wrong = labelled(
        tmp_path, "\n".join([*KNOWN.text[:4], column(seed=8).text[4], *KNOWN.text[5:]])
    )
    assert share_right > 0.85
    assert number_wrong <= 4
    assert not any(character.letter for character in page.lines[4].characters)


def test_another_pages_transcription_labels_nothing(tmp_path):
    page, share_right, number_wrong = labelled(tmp_path, "\n".join(column(seed=8).text))
    assert (share_right, number_wrong) == (0, 0)
    assert "does not fit" in page.cautions()[0]


@given(
    st.lists(st.text("אבגשabcñ", min_size=1, max_size=6), min_size=1, max_size=6),
    st.sampled_from(["", "12 ", "3. ", "(4) "]),
)
def test_only_inked_letters_become_tokens(words, number):
    (line,) = text_lines(number + " [xy] ".join(word + "\u200e" for word in words) + "\n\n")
    assert "".join(token.sign for token in tokens(line)) == "".join(words).replace("ñ", "n")
    assert [token.word for token in tokens(line) if token.opens_word] == words


def test_arabic_is_divided_where_the_pen_lifts():
    assert [token.sign for token in tokens("محراث غليظ", joined=True)] == ["محر", "ا", "ث", "غليظ"]


def test_letters_are_read_without_a_transcription(profile, tmp_path):
    (result,) = scribe_cli.verify(saved(KNOWN.image, tmp_path / "bare.png"), profile, "A")
    characters = [
        character for sentence in result.sentences for word in sentence.words for character in word.characters
    ]
    labels = [character and character.letter for character in matches(KNOWN.letters, characters)]
    assert np.mean([label == known.letter for label, known in zip(labels, KNOWN.letters, strict=True)]) > 0.9


def test_letters_cut_by_a_scholar_enrol(tmp_path):
    for name in "AC":
        known = column(name * 14)
        for n, letter in enumerate(letter for letter in known.letters if letter.letter in "מהש"):
            folder = tmp_path / "crops" / name / {"ה": "he"}.get(letter.letter, letter.letter)
            folder.mkdir(parents=True, exist_ok=True)
            x1, y1, x2, y2 = letter.box
            saved(known.image[y1 - 3 : y2 + 3, x1 - 3 : x2 + 3], folder / f"{n}.png")
    result = scribe_cli.evaluate(tmp_path / "crops", by_letter=True)
    assert [row.letter for row in result.letters] == ["ה", "מ", "ש"]
    assert result.levels["character"].balanced_accuracy > 0.9


def alto(file, scale, unit="pixel", stretch=1):
    """The image of the known column, saved beside an ALTO file with one String a line and its last line a gloss."""
    lines = []
    for number, text in enumerate(KNOWN.text, 1):
        boxes = np.array([letter.box for letter in KNOWN.letters if letter.line == number]) * scale
        top_left, bottom_right = boxes[:, :2].min(0), boxes[:, 2:].max(0)
        x, y = top_left - 0.5
        width, height = bottom_right - top_left
        tag = "G" if number == len(KNOWN.text) else ""
        place = f'HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}"'
        lines.append(f'<TextLine {place} TAGREFS="{tag}"><String {place} CONTENT="{text}"/></TextLine>')
    height, width = np.multiply(KNOWN.image.shape[:2], scale)
    file.write_text(
        f"<alto><Description><MeasurementUnit>{unit}</MeasurementUnit></Description>"
        '<Tags><OtherTag ID="G" LABEL="InterlinearLine"/></Tags>'
        f'<Layout><Page WIDTH="{width * stretch}" '
        f'HEIGHT="{height}"><TextBlock>{"".join(lines)}</TextBlock></Page></Layout></alto>',
        "utf-8",
    )
    return saved(KNOWN.image, file.with_suffix(".png"))


@pytest.mark.parametrize(("scale", "unit"), [(1, "pixel"), (2.5, "pixel"), (0.847, "mm10"), (4, "inch1200")])
def test_alto_in_any_unit_gives_lines_text_and_zones(tmp_path, scale, unit):
    image = alto(tmp_path / "page.xml", scale, unit)
    page = read(image)
    assert len(page.lines) == 13
    assert [word.text for word in page.lines[0].words] == KNOWN.text[0].split()
    assert [line.text for line in read(image, zone="interlinear").lines] == KNOWN.text[-1:]
    assert len(read(image, sidecars=False).lines) == 14


def test_a_layout_of_another_shape_is_an_error(tmp_path):
    with pytest.raises(scribe_cli.InputError, match="another shape"):
        read(alto(tmp_path / "page.xml", 1, stretch=1.3))


def test_a_doubtful_letter_is_read_by_its_neighbours_and_a_clear_one_is_not():
    # In these words q (0) is always followed by u (1), and n (2) stands alone. Class 3 is unread ink.
    affinities = fit_affinities(np.tile([0, 1, 2], 50), np.tile([True, False, True], 50), class_count=4, unread=3)
    # Of 250 pairs, edges included, 50 open with q and 50 close with u, so chance would give 10 of qu. There are 50.
    assert affinities[0, 1] == pytest.approx(51 / 11)
    q, like_n, plainly_n = [90, 0, 0, 0], [0, 88, 90, 0], [0, 40, 90, 0]
    log_odds = np.array([q, like_n, like_n, q, plainly_n], np.float32)
    opens_word = np.array([True, False, True, True, False])
    assert in_context(log_odds, opens_word, affinities).argmax(1).tolist() == [0, 1, 2, 0, 2]
