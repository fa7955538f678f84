"""Lines, words and characters of generated pages whose truth is known, and the measuring of simple shapes."""

import numpy as np
import pytest
from helpers import column, matches, read, saved
from PIL import Image, ImageDraw

from scribe_cli.descriptors.canvas import canvases
from scribe_cli.descriptors.contours import edge_direction, hinge, trace_contours
from scribe_cli.descriptors.shape import gradient_maps


@pytest.mark.parametrize("letter_height", [14, 22, 50])
def test_known_lines_words_and_letters_are_found_at_any_size(tmp_path, letter_height):
    known = column(letter_height=letter_height, length=34 * letter_height)
    page = read(saved(known.image, tmp_path / "page.png"))
    assert (page.script.direction, len(page.lines)) == ("rtl", 14)
    assert sum(len(line.words) for line in page.lines) == pytest.approx(len(" ".join(known.text).split()), rel=0.1)
    matched = matches(known.letters, page.characters)
    assert np.mean([character is not None for character in matched]) > 0.95
    order = [page.characters.index(character) for character in matched if character]
    assert order == sorted(order)


@pytest.mark.parametrize("right_to_left", [True, False])
def test_lines_never_cross_a_gutter(tmp_path, right_to_left):
    left, right = column().image, column("B" * 14).image
    page = read(saved(np.hstack([left, right]), tmp_path / "spread.png"), direction="rtl" if right_to_left else "ltr")
    sides = [{word.box[0] > left.shape[1] for word in line.words} for line in page.lines]
    assert sides == [{right_to_left}] * 14 + [{not right_to_left}] * 14


def test_a_sliver_of_the_next_column_is_dropped(tmp_path):
    whole_column = column().image
    page = read(saved(np.hstack([whole_column, column("B" * 14).image[:, 40:190]]), tmp_path / "sliver.png"))
    assert len(page.lines) == 14
    assert max(character.box[2] for character in page.characters) < whole_column.shape[1]


def test_a_tear_is_neither_ink_nor_a_gutter(tmp_path):
    image = Image.fromarray(np.pad(column().image, ((90, 90), (90, 90), (0, 0))))
    ImageDraw.Draw(image).rectangle((500, 0, 580, image.height), "black")
    page = read(saved(image, tmp_path / "fragment.png"))
    assert len(page.lines) == 14
    assert not [c for c in page.characters if 500 < (c.box[0] + c.box[2]) / 2 < 580]


@pytest.mark.parametrize(("direction", "step"), [("ttb-rl", -1), ("ttb-lr", 1)])
def test_vertical_lines_come_in_their_order(tmp_path, direction, step):
    page = read(saved(np.rot90(column().image, -1), tmp_path / "upright.png"), direction=direction)
    xs = [line.box[0] for line in page.lines]
    assert (len(xs), xs) == (14, sorted(xs)[::step])
    assert all(line.words[0].box[1] < line.words[-1].box[1] for line in page.lines)


def test_pen_trajectories_are_pages(tmp_path):
    wave = [[round(100 + 40 * np.sin(y / 14)), y] for y in range(0, 400, 4)]
    stem = [[100, 0], [100, 400], [-1, -1]]
    file = tmp_path / "words.txt"
    file.write_text(f'word,author,1080,1920,"{[*stem, *wave, [-1, -1]]}"\n' * 2)
    page = read(file, direction="ttb-lr")
    x1, y1, x2, y2 = page.lines[0].box
    assert (y2 - y1) / (x2 - x1) == pytest.approx(5, rel=0.1)


def test_edge_direction_and_hinge_of_a_bar():
    bar = np.pad(np.full((9, 200), 255, np.uint8), 1)
    contours = trace_contours([bar, bar.T.copy()])
    edges, hinges = edge_direction(contours), hinge(contours)
    # Of 414 contour points, 2 x 195 start a level leg of five steps, and 2 x 190 stand between two.
    assert edges[0, 0] == edges[1, 6] == pytest.approx(390 / 414, abs=0.011)
    assert hinges.shape == (2, 300)
    assert hinges[0, 12 * 13 // 2] == hinges[1, 18 * 19 // 2 + 6] == pytest.approx(380 / 414, abs=0.02)


def test_gradient_maps_of_a_bar_face_its_two_long_sides():
    bar = np.zeros((1, 32, 32), np.float32)
    bar[0, :, 12:20] = 1
    middle = gradient_maps(bar, cells=4).reshape(4, 8, 4)[1:3].sum(0)
    assert (middle[0].argmax(), middle[1].argmax()) == (1, 2)
    assert middle[:2].sum() > 3 * middle[2:].sum()


def test_a_speck_of_one_pixel_is_centred_on_its_canvas():
    specks = [np.pad(np.full((1, 1), tone, np.uint8), ((top, 1), (7, 1))) for tone in range(91, 256) for top in (3, 11)]
    for canvas in canvases(specks):
        assert canvas[13:19, 13:19].sum() == pytest.approx(canvas.sum()) != 0
